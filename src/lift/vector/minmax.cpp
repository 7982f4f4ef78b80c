// Minima, maxima and medians.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

template <typename T>
concept Floating = requires { T::format; };

template <typename T>
T lesser(VectorAlu& alu, T a, T b) {
  if constexpr (Floating<T>)
    return minNumber(a, b, inIeeeMode(alu.lifter()));
  else
    return min(a, b);
}

template <typename T>
T greater(VectorAlu& alu, T a, T b) {
  if constexpr (Floating<T>)
    return maxNumber(a, b, inIeeeMode(alu.lifter()));
  else
    return max(a, b);
}

template <typename T>
T least(VectorAlu& alu, T a, T b, T c) {
  return lesser(alu, lesser(alu, a, b), c);
}

template <typename T>
T greatest(VectorAlu& alu, T a, T b, T c) {
  return greater(alu, greater(alu, a, b), c);
}

template <typename T>
T median(VectorAlu& alu, T a, T b, T c) {
  if constexpr (Floating<T>) {
    // The larger of what remains without the first of the largest. Which that is matters for the sign of a zero.
    T top = max(max(a, b), c), middle = select(top == a, max(b, c), select(top == b, max(a, c), max(a, b)));
    return select(eitherIsNan(a, b) | isNan(c), least(alu, a, b, c), middle);
  } else {
    return max(min(a, b), min(max(a, b), c));
  }
}

template <typename T>
void addOfTwo(VectorTable& table, std::string_view type) {
  table.vector(spell("v_min_*", type), lesser<T>);
  table.vector(spell("v_max_*", type), greater<T>);
}

template <typename T>
void addOfThree(VectorTable& table, std::string_view type) {
  addOfTwo<T>(table, type);
  table.vector(spell("v_min3_*", type), least<T>);
  table.vector(spell("v_max3_*", type), greatest<T>);
  table.vector(spell("v_med3_*", type), median<T>);
  if constexpr (Floating<T> || !isHalfWord<T>) {
    table.vector(spell("v_minmax_*", type),
                 [](VectorAlu& alu, T a, T b, T c) { return greater(alu, lesser(alu, a, b), c); });
    table.vector(spell("v_maxmin_*", type),
                 [](VectorAlu& alu, T a, T b, T c) { return lesser(alu, greater(alu, a, b), c); });
  }
}

template <typename T>
void addPackedOfTwo(VectorTable& table, std::string_view type) {
  table.packed(spell("v_pk_min_*", type), lesser<T>);
  table.packed(spell("v_pk_max_*", type), greater<T>);
}

/// Where an integer result cannot overflow, gfx1250 uses the clamp bit to cut off negative ones.
template <typename T>
T rectified(VectorAlu& alu, T x) {
  return !Floating<T> && alu.clamps() ? T(max(x, 0)) : x;
}

template <typename T>
void addPackedOfThree(VectorTable& table, std::string_view type) {
  addPackedOfTwo<T>(table, type);
  table.packed(spell("v_pk_min3_*", type),
               [](VectorAlu& alu, T a, T b, T c) { return rectified(alu, least(alu, a, b, c)); });
  table.packed(spell("v_pk_max3_*", type),
               [](VectorAlu& alu, T a, T b, T c) { return rectified(alu, greatest(alu, a, b, c)); });
}

/// The sum always saturates.
template <typename T, T (*Choose)(VectorAlu&, T, T)>
T boundedSum(VectorAlu& alu, T a, T b, T bound) {
  T sum = isHalfWord<T> ? T(clamp(a + b, T::isSigned ? INT16_MIN : 0, T::isSigned ? INT16_MAX : UINT16_MAX))
                        : T(addSaturating(a, b));
  return rectified(alu, Choose(alu, sum, bound));
}

template <typename T>
void addBoundedSums(VectorTable& table, std::string_view sign) {
  table.vector(spell("v_add_min_*32", sign), boundedSum<T, lesser>);
  table.vector(spell("v_add_max_*32", sign), boundedSum<T, greater>);
  table.packed(spell("v_pk_add_min_*16", sign), boundedSum<Narrow<T>, lesser>);
  table.packed(spell("v_pk_add_max_*16", sign), boundedSum<Narrow<T>, greater>);
}

template <typename F>
F minimumOfThree(F a, F b, F c) {
  return minimum(minimum(a, b), c);
}

template <typename F>
F maximumOfThree(F a, F b, F c) {
  return maximum(maximum(a, b), c);
}

void addNanPropagating(VectorTable& table) {
  table.both("v_minimum_f16", "v_pk_minimum_f16", minimum<F16>);
  table.both("v_maximum_f16", "v_pk_maximum_f16", maximum<F16>);
  table.vector("v_minimum_f32", minimum<F32>);
  table.vector("v_maximum_f32", maximum<F32>);
  table.vector("v_minimum_f64", minimum<F64>);
  table.vector("v_maximum_f64", maximum<F64>);
  table.both("v_minimum3_f16", "v_pk_minimum3_f16", minimumOfThree<F16>);
  table.both("v_maximum3_f16", "v_pk_maximum3_f16", maximumOfThree<F16>);
  table.vector("v_minimum3_f32", minimumOfThree<F32>);
  table.vector("v_maximum3_f32", maximumOfThree<F32>);
  table.vector("v_minimummaximum_f16", [](F16 a, F16 b, F16 c) { return maximum(minimum(a, b), c); });
  table.vector("v_maximumminimum_f16", [](F16 a, F16 b, F16 c) { return minimum(maximum(a, b), c); });
  table.vector("v_minimummaximum_f32", [](F32 a, F32 b, F32 c) { return maximum(minimum(a, b), c); });
  table.vector("v_maximumminimum_f32", [](F32 a, F32 b, F32 c) { return minimum(maximum(a, b), c); });
}

} // namespace

void addMinimaAndMaxima(VectorTable& table) {
  addOfThree<U16>(table, "u16");
  addOfThree<I16>(table, "i16");
  addOfThree<U32>(table, "u32");
  addOfThree<I32>(table, "i32");
  addOfTwo<U64>(table, "u64");
  addOfTwo<I64>(table, "i64");
  addPackedOfThree<U16>(table, "u16");
  addPackedOfThree<I16>(table, "i16");
  addBoundedSums<U32>(table, "u");
  addBoundedSums<I32>(table, "i");

  // gfx12 has no IEEE mode, and puts "num" in the names.
  for (std::string_view pattern : {"*", "num_*"}) {
    addOfThree<F16>(table, spell(pattern, "f16"));
    addOfThree<F32>(table, spell(pattern, "f32"));
    addOfTwo<F64>(table, spell(pattern, "f64"));
  }
  addPackedOfTwo<F16>(table, "f16");
  addPackedOfThree<F16>(table, "num_f16");
  addNanPropagating(table);
}

} // namespace drywave::lift
