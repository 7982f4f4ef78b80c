// Integer addition and multiplication. The clamp bit makes them saturate.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

template <typename T>
T add(VectorAlu& alu, T a, T b) {
  return alu.clamps() ? addSaturating(a, b) : a + b;
}

template <typename T>
T subtract(VectorAlu& alu, T a, T b) {
  if (!alu.clamps())
    return a - b;
  if constexpr (T::isSigned)
    return saturate(widen(a) - widen(b));
  else
    return max(a, b) - b;
}

template <typename T>
T subtractReversed(VectorAlu& alu, T a, T b) {
  return subtract(alu, b, a);
}

template <typename T>
T multiplyAdd(VectorAlu& alu, T a, T b, T c) {
  return alu.clamps() ? saturate(widen(a) * widen(b) + widen(c)) : a * b + c;
}

template <typename T>
T low24(T x) {
  return field(x, 0, 24);
}

/// `limit` is the result of a clamped instruction that carries.
Flagged<U32> withCarry(VectorAlu& alu, ir::Sum sum, uint32_t limit) {
  return {alu.clamps() ? select(sum.carry, limit, sum.value) : sum.value, sum.carry};
}

// The flag of a wide multiply-add is bit 64 of the true result.
Flagged<U64> multiplyAddUnsigned(VectorAlu& alu, U32 a, U32 b, U64 c) {
  U64 sum = widen(a) * widen(b) + c;
  Bool carry = sum < c;
  return {alu.clamps() ? select(carry, UINT64_MAX, sum) : sum, carry};
}

Flagged<I64> multiplyAddSigned(VectorAlu& alu, I32 a, I32 b, I64 c) {
  I64 product = widen(a) * widen(b), sum = product + c;
  Bool overflow = ((sum ^ product) & (sum ^ c)) < 0;
  return {alu.clamps() ? select(overflow, (c >> 63) ^ INT64_MAX, sum) : sum, (sum < 0) ^ overflow};
}

void addSums(VectorTable& table) {
  table.vector("v_add_u32 v_add_nc_u32", add<U32>);
  table.vector("v_add_i32 v_add_nc_i32", add<I32>);
  table.vector("v_add_nc_u64", add<U64>);
  table.vector("v_sub_u32 v_sub_nc_u32", subtract<U32>);
  table.vector("v_sub_i32 v_sub_nc_i32", subtract<I32>);
  table.vector("v_sub_nc_u64", subtract<U64>);
  table.vector("v_subrev_u32 v_subrev_nc_u32", subtractReversed<U32>);

  table.vector("v_add3_u32", [](U32 a, U32 b, U32 c) { return a + b + c; });
  table.vector("v_xad_u32", [](U32 a, U32 b, U32 c) { return (a ^ b) + c; });
  table.vector("v_add_lshl_u32", [](U32 a, U32 b, U32 n) { return (a + b) << n; });
  table.vector("v_lshl_add_u32", [](U32 a, U32 n, U32 c) { return (a << n) + c; });
  // The shifter reaches four places, and takes a larger count for none.
  table.vector("v_lshl_add_u64", [](U64 a, U32 n, U64 c) { return (a << select((n & 7) > 4, 0, n & 7)) + c; });
}

void addCarries(VectorTable& table) {
  table.vector("v_add_co_u32", [](VectorAlu& alu, U32 a, U32 b) { return withCarry(alu, addWithCarry(a, b), ~0U); });
  table.vector("v_sub_co_u32",
               [](VectorAlu& alu, U32 a, U32 b) { return withCarry(alu, subtractWithBorrow(a, b), 0); });
  table.vector("v_subrev_co_u32",
               [](VectorAlu& alu, U32 a, U32 b) { return withCarry(alu, subtractWithBorrow(b, a), 0); });
  table.vector("v_addc_co_u32 v_add_co_ci_u32",
               [](VectorAlu& alu, U32 a, U32 b, Bool c) { return withCarry(alu, addWithCarry(a, b, c), ~0U); });
  table.vector("v_subb_co_u32 v_sub_co_ci_u32",
               [](VectorAlu& alu, U32 a, U32 b, Bool c) { return withCarry(alu, subtractWithBorrow(a, b, c), 0); });
  table.vector("v_subbrev_co_u32 v_subrev_co_ci_u32",
               [](VectorAlu& alu, U32 a, U32 b, Bool c) { return withCarry(alu, subtractWithBorrow(b, a, c), 0); });
}

template <typename T>
void addProducts(VectorTable& table, std::string_view sign) {
  table.vector(spell("v_mul_hi_*32", sign), [](T a, T b) { return mulHigh(a, b); });
  table.vector(spell("v_mul_hi_*32_*24", sign), [](T a, T b) { return mulHigh(low24(a), low24(b)); });
  table.vector(spell("v_mul_*32_*24", sign), [](VectorAlu& alu, T a, T b) {
    return multiplyAdd(alu, low24(a), low24(b), alu.lifter().constant<T>(0));
  });
  table.vector(spell("v_mad_*32_*24", sign),
               [](VectorAlu& alu, T a, T b, T c) { return multiplyAdd(alu, low24(a), low24(b), c); });
  table.vector(spell("v_mad_*32_*16", sign),
               [](VectorAlu& alu, Narrow<T> a, Narrow<T> b, T c) { return multiplyAdd<T>(alu, a, b, c); });
}

void addWideProducts(VectorTable& table) {
  table.vector("v_mul_lo_u32", [](U32 a, U32 b) { return a * b; });
  table.vector("v_mul_u64", [](U64 a, U64 b) { return a * b; });
  table.vector("v_mad_u32", [](U32 a, U32 b, U32 c) { return a * b + c; });
  table.vector("v_mad_u64_u32 v_mad_co_u64_u32", multiplyAddUnsigned);
  table.vector("v_mad_i64_i32 v_mad_co_i64_i32", multiplyAddSigned);
  table.vector("v_mad_nc_u64_u32",
               [](VectorAlu& alu, U32 a, U32 b, U64 c) { return multiplyAddUnsigned(alu, a, b, c).value; });
  table.vector("v_mad_nc_i64_i32",
               [](VectorAlu& alu, I32 a, I32 b, I64 c) { return multiplyAddSigned(alu, a, b, c).value; });
}

/// These results fit 32 bits, so writing them saturates. Only an unsigned difference has to see to that itself.
void addHalfWords(VectorTable& table) {
  table.both("v_add_u16 v_add_nc_u16", "v_pk_add_u16", [](U16 a, U16 b) -> U16 { return a + b; });
  table.both("v_add_i16 v_add_nc_i16", "v_pk_add_i16", [](I16 a, I16 b) -> I16 { return a + b; });
  table.both("v_sub_u16 v_sub_nc_u16", "v_pk_sub_u16", subtract<U16>);
  table.both("v_sub_i16 v_sub_nc_i16", "v_pk_sub_i16", [](I16 a, I16 b) -> I16 { return a - b; });
  table.vector("v_subrev_u16", subtractReversed<U16>);
  table.both("v_mul_lo_u16", "v_pk_mul_lo_u16", [](U16 a, U16 b) -> U16 { return a * b; });
  table.both("v_mad_u16 v_mad_legacy_u16", "v_pk_mad_u16", [](U16 a, U16 b, U16 c) -> U16 { return a * b + c; });
  table.both("v_mad_i16 v_mad_legacy_i16", "v_pk_mad_i16", [](I16 a, I16 b, I16 c) -> I16 { return a * b + c; });
}

} // namespace

void addIntegerArithmetic(VectorTable& table) {
  addSums(table);
  addCarries(table);
  addProducts<U32>(table, "u");
  addProducts<I32>(table, "i");
  addWideProducts(table);
  addHalfWords(table);
}

} // namespace drywave::lift
