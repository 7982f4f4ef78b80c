// Arithmetic that happens in F32 on operands that may be narrower: the mixed-precision multiply-adds, and bf16.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

template <typename Half>
F32 mixedFma(VectorAlu& alu) {
  return fma(alu.mixedSource<Half>(0), alu.mixedSource<Half>(1), alu.mixedSource<Half>(2));
}

template <bool HighHalf>
void mixIntoF16(Lifter& lifter) {
  VectorAlu alu(lifter);
  F32 result = mixedFma<F16>(alu);
  alu.writeHalf(withOverflowMode(lifter, [&] { return convert<F16>(result); }), HighHalf);
}

template <bool HighHalf>
void mixIntoBf16(Lifter& lifter) {
  VectorAlu alu(lifter);
  alu.useNearestWithDenormals();
  alu.writeHalf<Bf16>(mixedFma<Bf16>(alu), HighHalf);
}

/// An F32 has enough bits that rounding a sum or a product twice does no harm.
template <F32 (*Operation)(F32, F32)>
Bf16 inF32(VectorAlu& alu, Bf16 a, Bf16 b) {
  alu.useNearestWithDenormals();
  return Operation(a, b);
}

/// For a multiply-add it does, unless the first rounding goes to the odd neighbour, which is never a tie.
Bf16 fusedInF32(VectorAlu& alu, Bf16 a, Bf16 b, Bf16 c) {
  auto rounded = [&](ir::Rounding rounding) {
    alu.mode().round(rounding);
    return fma(a, b, c);
  };
  alu.useNearestWithDenormals();
  F32 below = rounded(ir::Rounding::Down), above = rounded(ir::Rounding::Up);
  return select((below.bits() & 1) != 0, below, above);
}

} // namespace

void addMixedPrecision(VectorTable& table) {
  table.vector("v_fma_mix_f32", mixedFma<F16>);
  table.add("v_fma_mixlo_f16", mixIntoF16<false>);
  table.add("v_fma_mixhi_f16", mixIntoF16<true>);
  table.vector("v_fma_mix_f32_bf16", [](VectorAlu& alu) {
    alu.useNearestWithDenormals();
    return mixedFma<Bf16>(alu);
  });
  table.add("v_fma_mixlo_bf16", mixIntoBf16<false>);
  table.add("v_fma_mixhi_bf16", mixIntoBf16<true>);

  table.packed("v_pk_add_bf16", inF32<[](F32 a, F32 b) { return a + b; }>);
  table.packed("v_pk_mul_bf16", inF32<[](F32 a, F32 b) { return a * b; }>);
  table.packed("v_pk_min_num_bf16", inF32<[](F32 a, F32 b) { return min(a, b); }>);
  table.packed("v_pk_max_num_bf16", inF32<[](F32 a, F32 b) { return max(a, b); }>);
  table.packed("v_pk_fma_bf16", fusedInF32);
}

} // namespace drywave::lift
