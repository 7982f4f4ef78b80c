// Scalar integer arithmetic and comparisons.
#include "lift/scalar/formula.h"
#include "lift/scalar/scalar.h"

namespace drywave::lift::scalar {
namespace {

WithScc<I32> addWithOverflow(I32 a, I32 b) { return {a + b, (((a + b) ^ a) & ((a + b) ^ b)) < 0}; }
WithScc<I32> subtractWithOverflow(I32 a, I32 b) { return {a - b, (((a - b) ^ a) & (a ^ b)) < 0}; }
WithScc<I32> magnitude(I32 a) { return testNonZero(max(a, -a)); }

/// Bits that the shift loses count as a carry too.
template <unsigned Count>
ir::Sum shiftAndAdd(U32 a, U32 b) {
  const ir::Sum sum = addWithCarry(a << Count, b);
  return {sum.value, sum.carry | ((a >> (32 - Count)) != 0)};
}

template <typename T, typename Second>
void addComparisons(Table& table, std::string_view pattern) {
  add(table, spell(pattern, "eq"), [](T a, Second b) { return a == T{b}; });
  add(table, spell(pattern, "lg"), [](T a, Second b) { return a != T{b}; });
  if constexpr (T::type == ir::Type::B32) {
    add(table, spell(pattern, "lt"), [](T a, Second b) { return a < T{b}; });
    add(table, spell(pattern, "le"), [](T a, Second b) { return a <= T{b}; });
    add(table, spell(pattern, "gt"), [](T a, Second b) { return a > T{b}; });
    add(table, spell(pattern, "ge"), [](T a, Second b) { return a >= T{b}; });
  }
}

} // namespace

void addArithmetic(Table& table) {
  add(table, "s_add_u32 s_add_co_u32", [](U32 a, U32 b) { return addWithCarry(a, b); });
  add(table, "s_sub_u32 s_sub_co_u32", [](U32 a, U32 b) { return subtractWithBorrow(a, b); });
  add(table, "s_addc_u32 s_add_co_ci_u32", [](U32 a, U32 b, Scc carry) { return addWithCarry(a, b, carry); });
  add(table, "s_subb_u32 s_sub_co_ci_u32", [](U32 a, U32 b, Scc borrow) { return subtractWithBorrow(a, b, borrow); });
  add(table, "s_add_i32 s_add_co_i32", addWithOverflow);
  add(table, "s_sub_i32 s_sub_co_i32", subtractWithOverflow);
  add(table, "s_addk_i32 s_addk_co_i32", [](Old<I32> a, Short<I32> b) { return addWithOverflow(a, b); });
  add(table, "s_add_nc_u64", [](U64 a, U64 b) { return a + b; });
  add(table, "s_sub_nc_u64", [](U64 a, U64 b) { return a - b; });
  add(table, "s_lshl1_add_u32", shiftAndAdd<1>);
  add(table, "s_lshl2_add_u32", shiftAndAdd<2>);
  add(table, "s_lshl3_add_u32", shiftAndAdd<3>);
  add(table, "s_lshl4_add_u32", shiftAndAdd<4>);

  add(table, "s_mul_i32", [](U32 a, U32 b) { return a * b; });
  add(table, "s_mulk_i32", [](Old<I32> a, Short<I32> b) { return I32{a} * I32{b}; });
  add(table, "s_mul_hi_u32", [](U32 a, U32 b) { return mulHigh(a, b); });
  add(table, "s_mul_hi_i32", [](I32 a, I32 b) { return mulHigh(a, b); });
  add(table, "s_mul_u64", [](U64 a, U64 b) { return a * b; });

  add(table, "s_min_u32", [](U32 a, U32 b) { return WithScc{min(a, b), a < b}; });
  add(table, "s_min_i32", [](I32 a, I32 b) { return WithScc{min(a, b), a < b}; });
  add(table, "s_max_u32", [](U32 a, U32 b) { return WithScc{max(a, b), a >= b}; });
  add(table, "s_max_i32", [](I32 a, I32 b) { return WithScc{max(a, b), a >= b}; });
  add(table, "s_abs_i32", magnitude);
  add(table, "s_absdiff_i32", [](I32 a, I32 b) { return magnitude(a - b); });

  add(table, "s_movk_i32", [](Short<I32> a) { return I32{a}; });
  add(table, "s_cmovk_i32", [](Short<I32> a, Old<I32> old, Scc scc) { return select(scc, I32{a}, I32{old}); });

  addComparisons<U32, U32>(table, "s_cmp_*_u32");
  addComparisons<I32, I32>(table, "s_cmp_*_i32");
  addComparisons<U64, U64>(table, "s_cmp_*_u64");
  addComparisons<U32, Short<U32>>(table, "s_cmpk_*_u32");
  addComparisons<I32, Short<I32>>(table, "s_cmpk_*_i32");
}

} // namespace drywave::lift::scalar
