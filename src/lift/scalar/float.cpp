// Scalar floats, from gfx1150 on. They give what their vector namesakes give, and a half clears the rest of its SGPR.
#include "lift/scalar/formula.h"
#include "lift/scalar/scalar.h"
#include "lift/vector/table.h"

namespace drywave::lift::scalar {
namespace {

/// A formula on one or two floats and the destination, for which MODE matters beyond rounding and denormals.
template <typename F>
Semantics arithmetic(F (*formula)(Lifter&, F, F)) {
  return [=](Lifter& lifter) {
    const F a = read<F>(lifter, 1), b = read<F>(lifter, 2);
    if constexpr (std::same_as<F, F16>)
      writeResult(lifter, withOverflowMode(lifter, [&] { return formula(lifter, a, b); }).bits() & 0xffff);
    else
      writeResult(lifter, formula(lifter, a, b));
  };
}

template <typename F>
void addOfFormat(Table& table, std::string_view width) {
  const auto sized = [&](std::string_view pattern, auto formula) { add(table, spell(pattern, width), formula); };
  const auto binary = [&](std::string_view pattern, F (*formula)(Lifter&, F, F)) {
    table.add(spell(pattern, width), arithmetic(formula));
  };

  binary("s_add_f*", [](Lifter& /*lifter*/, F a, F b) { return a + b; });
  binary("s_sub_f*", [](Lifter& /*lifter*/, F a, F b) { return a - b; });
  binary("s_mul_f*", [](Lifter& /*lifter*/, F a, F b) { return a * b; });
  binary("s_fmac_f*", [](Lifter& lifter, F a, F b) { return fma(a, b, read<F>(lifter, 0)); });
  binary("s_min_f* s_min_num_f*", [](Lifter& lifter, F a, F b) { return minNumber(a, b, inIeeeMode(lifter)); });
  binary("s_max_f* s_max_num_f*", [](Lifter& lifter, F a, F b) { return maxNumber(a, b, inIeeeMode(lifter)); });
  sized("s_minimum_f*", minimum<F>);
  sized("s_maximum_f*", maximum<F>);
  sized("s_ceil_f*", [](F a) { return ceil(a); });
  sized("s_floor_f*", [](F a) { return floor(a); });
  sized("s_trunc_f*", [](F a) { return trunc(a); });
  sized("s_rndne_f*", [](F a) { return roundEven(a); });

  struct Comparison {
    std::string_view name, negation;
    Bool (*holds)(F, F);
  };
  const Comparison comparisons[] = {
      {"lt", "nlt", [](F a, F b) { return a < b; }},
      {"le", "nle", [](F a, F b) { return a <= b; }},
      {"gt", "ngt", [](F a, F b) { return a > b; }},
      {"ge", "nge", [](F a, F b) { return a >= b; }},
      {"eq", "neq", [](F a, F b) { return a == b; }},
      {"lg", "nlg", [](F a, F b) { return (a < b) | (a > b); }},
      {"u", "o", eitherIsNan<F>},
  };
  for (const Comparison& comparison : comparisons) {
    for (const bool negated : {false, true}) {
      table.add(fmt::format("s_cmp_{}_f{}", negated ? comparison.negation : comparison.name, width),
                [=](Lifter& lifter) {
                  const F a = read<F>(lifter, 0);
                  lifter.setScc(comparison.holds(a, read<F>(lifter, 1)) ^ negated);
                });
    }
  }
}

} // namespace

void addFloat(Table& table) {
  addOfFormat<F32>(table, "32");
  addOfFormat<F16>(table, "16");
  add(table, "s_fmaak_f32 s_fmamk_f32", [](F32 a, F32 b, F32 c) { return fma(a, b, c); });

  add(table, "s_cvt_f32_i32", [](I32 a) { return convert<F32>(a); });
  add(table, "s_cvt_f32_u32", [](U32 a) { return convert<F32>(a); });
  add(table, "s_cvt_i32_f32", [](F32 a) { return toI32(a); });
  add(table, "s_cvt_u32_f32", [](F32 a) { return toU32(a); });
  add(table, "s_cvt_f32_f16", [](F16 a) { return convert<F32>(a); });
  add(table, "s_cvt_hi_f32_f16", [](U32 a) { return convert<F32>(as<F16>(a >> 16)); });
  add(table, "s_cvt_pk_rtz_f16_f32", [](F32 a, F32 b) { return packRounded(a, b, ir::Rounding::Zero); });
  table.add("s_cvt_f16_f32", [](Lifter& lifter) {
    writeResult(lifter, withOverflowMode(lifter, [&] { return convert<F16>(read<F32>(lifter, 1)); }));
  });
}

} // namespace drywave::lift::scalar
