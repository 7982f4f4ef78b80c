// Float addition and multiplication, rounding to integers, and taking floats apart.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

/// The older multiply-add, which rounds twice and knows no denormals.
template <typename F>
F multiplyThenAdd(VectorAlu& alu, F a, F b, F c) {
  alu.mode().flushDenormals(F::format, true);
  return a * b + c;
}

/// Direct3D 9 makes a product with zero +0, even that of an infinity or a NaN. This is the factor to use for `x`.
F32 zeroWins(F32 x, F32 other) { return select((x == 0) | (other == 0), 0, x); }

template <typename F>
F fractionalPart(F x) {
  // The difference rounds to one for a small negative number.
  F difference = x - floor(x);
  return select(difference == 1, 1 - powerOfTwo(-1 - int(F::fractionBits)), difference);
}

/// What C's frexp gives. Zero, infinity and NaN stay as they are, with an exponent of zero.
template <typename F>
struct Decomposed {
  explicit Decomposed(F x) {
    Bool denormal = abs(x) < leastNormal<F>, ordinary = isFinite(x) & (x != 0);
    F normal = select(denormal, x * powerOfTwo(F::fractionBits), x);
    I32 biasOfHalf = select<I32>(denormal, F::bias - 1 + F::fractionBits, F::bias - 1);
    fraction = select(ordinary, as<F>((normal.bits() & ~infinityBits<F>) | F::encode(0.5)), normal);
    exponent = select(ordinary, exponentField(normal) - biasOfHalf, 0);
  }

  F fraction;
  I32 exponent;
};

template <typename F, typename Exponent>
void addFormat(VectorTable& table, std::string_view type) {
  table.vector(spell("v_add_*", type), [](F a, F b) { return a + b; });
  table.vector(spell("v_mul_*", type), [](F a, F b) { return a * b; });
  // The forms differ only in where the operands come from, and the text has them in this order.
  table.vector(spell("v_fma_* v_fmac_* v_fmaak_* v_fmamk_*", type), [](F a, F b, F c) { return fma(a, b, c); });

  table.vector(spell("v_floor_*", type), [](F a) { return floor(a); });
  table.vector(spell("v_ceil_*", type), [](F a) { return ceil(a); });
  table.vector(spell("v_trunc_*", type), [](F a) { return trunc(a); });
  table.vector(spell("v_rndne_*", type), [](F a) { return roundEven(a); });
  table.vector(spell("v_fract_*", type), fractionalPart<F>);

  table.vector(spell("v_ldexp_*", type), [](F a, Exponent n) { return scale(a, n); });
  table.vector(spell("v_frexp_mant_*", type), [](F a) { return Decomposed(a).fraction; });
  table.vector(spell(F::width == 16 ? "v_frexp_exp_i16_*" : "v_frexp_exp_i32_*", type),
               [](F a) -> Exponent { return Decomposed(a).exponent; });
}

template <typename F>
void addNarrowFormat(VectorTable& table, std::string_view type) {
  table.vector(spell("v_sub_*", type), [](F a, F b) { return a - b; });
  table.vector(spell("v_subrev_*", type), [](F a, F b) { return b - a; });
  table.vector(spell("v_mad_* v_mac_* v_madak_* v_madmk_*", type), multiplyThenAdd<F>);
  table.packed(spell("v_pk_add_*", type), [](F a, F b) { return a + b; });
  table.packed(spell("v_pk_mul_*", type), [](F a, F b) { return a * b; });
  table.packed(spell(F::width == 16 ? "v_pk_fma_* v_pk_fmac_*" : "v_pk_fma_*", type),
               [](F a, F b, F c) { return fma(a, b, c); });
}

void addLegacyForms(VectorTable& table) {
  // Among halves, "legacy" is only about the other half of the destination.
  table.vector("v_mad_legacy_f16", multiplyThenAdd<F16>);
  table.vector("v_fma_legacy_f16", [](F16 a, F16 b, F16 c) { return fma(a, b, c); });

  table.vector("v_mul_legacy_f32 v_mul_dx9_zero_f32", [](F32 a, F32 b) { return zeroWins(a, b) * zeroWins(b, a); });
  table.vector("v_fma_legacy_f32 v_fmac_legacy_f32 v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32",
               [](F32 a, F32 b, F32 c) { return fma(zeroWins(a, b), zeroWins(b, a), c); });
  table.vector("v_mad_legacy_f32", [](VectorAlu& alu, F32 a, F32 b, F32 c) {
    alu.mode().flushDenormals(ir::Format::F32, true);
    return zeroWins(a, b) * zeroWins(b, a) + c;
  });
  // The product of a lighting formula, which gives way to the lowest float when the surface is not lit.
  table.vector("v_mullit_f32", [](F32 a, F32 b, F32 c) {
    constexpr double lowest = std::numeric_limits<float>::lowest();
    return select((b > lowest) & (c > 0), zeroWins(a, b) * zeroWins(b, a), lowest);
  });
}

} // namespace

void addFloatArithmetic(VectorTable& table) {
  addFormat<F16, I16>(table, "f16");
  addFormat<F32, I32>(table, "f32");
  addFormat<F64, I32>(table, "f64");
  addNarrowFormat<F16>(table, "f16");
  addNarrowFormat<F32>(table, "f32");
  addLegacyForms(table);
}

} // namespace drywave::lift
