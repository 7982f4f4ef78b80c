// Comparisons write a mask in which the lanes that do not take part are clear. Each has a v_cmpx form that writes EXEC.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

template <typename A, typename B = A>
void addComparison(VectorTable& table, std::string_view name, std::type_identity_t<Bool (*)(A, B)> holds) {
  auto lanesWhereItHolds = [holds](VectorAlu alu) {
    alu.clamps(); // It only makes a NaN raise an exception flag.
    return alu.lanes().where(holds(alu.source<A>(0), alu.source<B>(1)));
  };
  table.add(spell("v_cmp_*", name),
            [=](Lifter& lifter) { lifter.writeMask(lifter.operand(0), lanesWhereItHolds(VectorAlu(lifter))); });
  table.add(spell("v_cmpx_*", name), [=](Lifter& lifter) {
    // GFX9 writes the ordinary destination too.
    unsigned destinations = lifter.operandCount() - 2;
    Mask result = lanesWhereItHolds(VectorAlu(lifter, destinations));
    if (destinations != 0)
      lifter.writeMask(lifter.operand(0), result);
    lifter.setExec(result);
  });
}

template <typename T, bool Result>
Bool constantly(T a, T /*b*/) {
  return ir::constant<Bool>(*a.builder, Result);
}

template <typename T>
void addOrderings(VectorTable& table, std::string_view type) {
  addComparison<T>(table, spell("f_*", type), constantly<T, false>);
  addComparison<T>(table, spell("t_*", type), constantly<T, true>);
  addComparison<T>(table, spell("eq_*", type), [](T a, T b) { return a == b; });
  addComparison<T>(table, spell("lt_*", type), [](T a, T b) { return a < b; });
  addComparison<T>(table, spell("le_*", type), [](T a, T b) { return a <= b; });
  addComparison<T>(table, spell("gt_*", type), [](T a, T b) { return a > b; });
  addComparison<T>(table, spell("ge_*", type), [](T a, T b) { return a >= b; });
}

template <typename T>
void addIntegerComparisons(VectorTable& table, std::string_view type) {
  addOrderings<T>(table, type);
  addComparison<T>(table, spell("ne_*", type), [](T a, T b) { return a != b; });
}

/// Whether `x` is in one of the classes whose bits are set: the two kinds of NaN, then from -infinity to +infinity.
///
/// The classes are ranges of the magnitude, so the answer flips at each boundary between a chosen class and one that
/// is not. For a constant set, only the comparisons with those boundaries remain.
template <typename F>
Bool isInClasses(F x, U32 classes) {
  Bool negative = (x.bits() & signBit<F>) != 0;
  auto chosen = [&](unsigned ifNegative, unsigned ifPositive) {
    return select(negative, field(classes, ifNegative, 1) != 0, field(classes, ifPositive, 1) != 0);
  };
  const std::pair<uint64_t, Bool> ranges[] = {
      {1, chosen(4, 7)},                             // Denormals.
      {2 * quietBit<F>, chosen(3, 8)},               // Normal numbers.
      {infinityBits<F>, chosen(2, 9)},               // Infinity.
      {infinityBits<F> + 1, chosen(0, 0)},           // Signalling NaNs.
      {infinityBits<F> + quietBit<F>, chosen(1, 1)}, // Quiet ones.
  };
  Bool below = chosen(5, 6), answer = below;
  for (auto [first, isChosen] : ranges) {
    answer = answer ^ ((isChosen ^ below) & (magnitudeBits(x) > first - 1));
    below = isChosen;
  }
  return answer;
}

template <typename F>
void addFloatComparisons(VectorTable& table, std::string_view type) {
  addOrderings<F>(table, type);
  addComparison<F>(table, spell("tru_*", type), constantly<F, true>);
  addComparison<F>(table, spell("lg_*", type), [](F a, F b) { return (a < b) | (a > b); });
  addComparison<F>(table, spell("o_*", type), [](F a, F b) { return !eitherIsNan(a, b); });
  addComparison<F>(table, spell("u_*", type), eitherIsNan<F>);
  addComparison<F>(table, spell("neq_*", type), [](F a, F b) { return a != b; });
  addComparison<F>(table, spell("nlt_*", type), [](F a, F b) { return !(a < b); });
  addComparison<F>(table, spell("nle_*", type), [](F a, F b) { return !(a <= b); });
  addComparison<F>(table, spell("ngt_*", type), [](F a, F b) { return !(a > b); });
  addComparison<F>(table, spell("nge_*", type), [](F a, F b) { return !(a >= b); });
  addComparison<F>(table, spell("nlg_*", type), [](F a, F b) { return !((a < b) | (a > b)); });
  using Classes = std::conditional_t<F::width == 16, U16, U32>;
  addComparison<F, Classes>(table, spell("class_*", type),
                            [](F x, Classes classes) { return isInClasses(x, classes); });
}

} // namespace

void addComparisons(VectorTable& table) {
  addIntegerComparisons<U16>(table, "u16");
  addIntegerComparisons<I16>(table, "i16");
  addIntegerComparisons<U32>(table, "u32");
  addIntegerComparisons<I32>(table, "i32");
  addIntegerComparisons<U64>(table, "u64");
  addIntegerComparisons<I64>(table, "i64");
  addFloatComparisons<F16>(table, "f16");
  addFloatComparisons<F32>(table, "f32");
  addFloatComparisons<F64>(table, "f64");
}

} // namespace drywave::lift
