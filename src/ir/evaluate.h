// What each lane-wise operation computes, as a C++ function of one lane. Constant folding calls these functions, and
// the interpreter wraps them in loops.
#pragma once

#include "ir/region.h"

#include <cmath>
#include <limits>
#include <optional>
#include <span>

namespace drywave::ir {

/// Whether the CPU computes this lane-wise operation directly. expandFloats leaves no others, apart from Apply.
bool isPrimitive(const Node& node);

/// The result of a primitive operation of `region` on the given bits.
uint64_t evaluate(const Region& region, const Node& node, std::span<const uint64_t> operands);

/// A lane's value from the bits that hold it, and back.
template <typename T>
T fromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return static_cast<T>(bits);
}
template <typename T>
uint64_t toBits(T value) {
  if constexpr (std::is_same_v<T, bool>)
    return value;
  else
    return std::bit_cast<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(value);
}

/// The types of a lambda's result and parameters.
template <typename Function>
struct Signature : Signature<decltype(&Function::operator())> {};
template <typename Function, typename Result, typename... Parameters>
struct Signature<Result (Function::*)(Parameters...) const> {
  /// Calls `visit.template operator()<Result, Parameters...>()`.
  static auto unpack(auto visit) { return visit.template operator()<Result, Parameters...>(); }
};

namespace detail {

template <typename U>
auto withBitwise(Op op, auto visit) {
  switch (op) {
  case Op::And:
    return visit([](U a, U b) -> U { return a & b; });
  case Op::Or:
    return visit([](U a, U b) -> U { return a | b; });
  case Op::Xor:
    return visit([](U a, U b) -> U { return a ^ b; });
  case Op::Eq:
    return visit([](U a, U b) { return a == b; });
  case Op::Select:
    return visit([](bool c, U a, U b) { return c ? a : b; });
  default:
    return visit([](U a) { return a; });
  }
}

template <typename U>
auto withInteger(Op op, auto visit) {
  using S = std::make_signed_t<U>;
  using WideU = std::conditional_t<sizeof(U) == 4, uint64_t, __uint128_t>;
  using WideS = std::conditional_t<sizeof(U) == 4, int64_t, __int128_t>;
  static constexpr unsigned width = 8 * sizeof(U);
  switch (op) {
  case Op::Add:
    return visit([](U a, U b) { return a + b; });
  case Op::Sub:
    return visit([](U a, U b) { return a - b; });
  case Op::Mul:
    return visit([](U a, U b) { return a * b; });
  case Op::MulHighU:
    return visit([](U a, U b) { return static_cast<U>(WideU{a} * b >> width); });
  case Op::MulHighS:
    return visit([](S a, S b) { return static_cast<S>(WideS{a} * b >> width); });
  case Op::Shl:
    return visit([](U a, uint32_t n) { return a << n % width; });
  case Op::ShrU:
    return visit([](U a, uint32_t n) { return a >> n % width; });
  case Op::ShrS:
    return visit([](S a, uint32_t n) { return a >> n % width; });
  case Op::MinU:
    return visit([](U a, U b) { return a < b ? a : b; });
  case Op::MinS:
    return visit([](S a, S b) { return a < b ? a : b; });
  case Op::MaxU:
    return visit([](U a, U b) { return a < b ? b : a; });
  case Op::MaxS:
    return visit([](S a, S b) { return a < b ? b : a; });
  case Op::LessU:
    return visit([](U a, U b) { return a < b; });
  case Op::LessS:
    return visit([](S a, S b) { return a < b; });
  case Op::ExtendU:
    return visit([](uint32_t a) { return uint64_t{a}; });
  case Op::ExtendS:
    return visit([](int32_t a) { return int64_t{a}; });
  case Op::Low:
    return visit([](uint64_t a) { return static_cast<uint32_t>(a); });
  case Op::High:
    return visit([](uint64_t a) { return static_cast<uint32_t>(a >> 32); });
  case Op::Pack:
    return visit([](uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; });
  case Op::PopCount:
    return visit([](U a) { return std::popcount(a); });
  case Op::LeadingZeros:
    return visit([](U a) { return std::countl_zero(a); });
  case Op::TrailingZeros:
    return visit([](U a) { return std::countr_zero(a); });
  case Op::ReverseBits:
    return visit([](U a) {
      a = (a & ~U{0} / 3) << 1 | (a >> 1 & ~U{0} / 3);
      a = (a & ~U{0} / 5) << 2 | (a >> 2 & ~U{0} / 5);
      return std::byteswap(static_cast<U>((a & ~U{0} / 17) << 4 | (a >> 4 & ~U{0} / 17)));
    });
  default:
    return withBitwise<U>(op, visit);
  }
}

template <typename Integer, typename F>
Integer saturatingCast(F x) {
  using Limits = std::numeric_limits<Integer>;
  constexpr F past = static_cast<F>(double{Limits::max()} + 1);
  const bool inRange = x > F{Limits::min()} && x < past;
  const auto truncated = static_cast<Integer>(inRange ? x : 0);
  return x >= past ? Limits::max() : x <= F{Limits::min()} ? Limits::min() : truncated;
}

template <typename F, typename U>
auto withFloat(Op op, auto visit) {
  static constexpr U sign = U{1} << (8 * sizeof(U) - 1);
  using Limits = std::numeric_limits<F>;
  switch (op) {
  case Op::FNeg:
    return visit([](U a) { return a ^ sign; });
  case Op::FAbs:
    return visit([](U a) { return a & ~sign; });
  case Op::FAdd:
    return visit([](F a, F b) { return a + b; });
  case Op::FMul:
    return visit([](F a, F b) { return a * b; });
  case Op::FFma:
    return visit([](F a, F b, F c) { return std::fma(a, b, c); });
  case Op::FDiv:
    return visit([](F a, F b) { return a / b; });
  case Op::FSqrt:
    return visit([](F a) { return std::sqrt(a); });
  case Op::FMin:
    return visit([](F a, F b) { return a == b ? fromBits<F>(toBits(a) | toBits(b)) : a < b || std::isnan(b) ? a : b; });
  case Op::FMax:
    return visit([](F a, F b) { return a == b ? fromBits<F>(toBits(a) & toBits(b)) : a > b || std::isnan(b) ? a : b; });
  case Op::FFloor:
    return visit([](F a) { return std::floor(a); });
  case Op::FCeil:
    return visit([](F a) { return std::ceil(a); });
  case Op::FTrunc:
    return visit([](F a) { return std::trunc(a); });
  case Op::FRoundEven:
    return visit([](F a) { return std::nearbyint(a); });
  case Op::FFromU32:
    return visit([](uint32_t a) { return static_cast<F>(a); });
  case Op::FFromS32:
    return visit([](int32_t a) { return static_cast<F>(a); });
  case Op::FToU32:
    return visit([](F a) { return saturatingCast<uint32_t>(a); });
  case Op::FToS32:
    return visit([](F a) { return saturatingCast<int32_t>(a); });
  case Op::FEq:
    return visit([](F a, F b) { return a == b; });
  case Op::FLess:
    return visit([](F a, F b) { return a < b; });
  case Op::FLessEq:
    return visit([](F a, F b) { return a <= b; });
  case Op::FFlush:
    return visit([](U a) { return (a & std::bit_cast<U>(Limits::infinity())) == 0 ? a & sign : a; });
  default:
    return visit([](F a) { return std::isnan(a) ? Limits::quiet_NaN() : a; });
  }
}

auto withConversion(Format from, Format to, auto visit) {
  if (from == Format::F16)
    return visit([](uint32_t a) { return static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(a))); });
  if (to == Format::F16)
    return visit([](float a) { return uint32_t{std::bit_cast<uint16_t>(static_cast<_Float16>(a))}; });
  if (to == Format::F64)
    return visit([](float a) { return double{a}; });
  return visit([](double a) { return static_cast<float>(a); });
}

} // namespace detail

/// Calls `visit` with the function of a primitive operation: a lambda on bool, integers and floats.
auto withFunction(const Region& region, const Node& node, auto visit) {
  if (node.op == Op::FConvert)
    return detail::withConversion(node.inputMode().format, node.mode.format, visit);
  if (isFloat(node.op))
    return node.mode.format == Format::F64 ? detail::withFloat<double, uint64_t>(node.op, visit)
                                           : detail::withFloat<float, uint32_t>(node.op, visit);
  switch (region[node[node.op == Op::Select ? 1 : 0]].type) {
  case Type::B64:
    return detail::withInteger<uint64_t>(node.op, visit);
  case Type::B32:
    return detail::withInteger<uint32_t>(node.op, visit);
  default:
    return detail::withBitwise<bool>(node.op, visit);
  }
}

} // namespace drywave::ir
