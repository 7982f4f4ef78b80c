#include "ir/atomic.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace drywave::ir {
namespace {

template <typename Float>
Float flushed(Float x) {
  return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(Float{0}, x) : x;
}

template <typename Float>
Float canonical(Float x) {
  return std::isnan(x) ? std::numeric_limits<Float>::quiet_NaN() : x;
}

template <typename Float>
bool isBelow(Float a, Float b) {
  return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

/// A 16-bit float with the given number of fraction bits.
template <int FractionBits>
struct Narrow {
  static constexpr uint32_t sign = 0x8000, one = 1U << FractionBits, infinity = sign - one;
  /// The exponent of the last place of a denormal.
  static constexpr int lowest = 2 - (1 << (14 - FractionBits)) - FractionBits;

  static double decode(uint32_t bits) {
    const uint32_t magnitude = bits & (sign - 1);
    const uint32_t binade = std::max(magnitude / one, 1U) - 1;
    double value = std::ldexp(magnitude - (binade * one), lowest + static_cast<int>(binade));
    if (magnitude >= infinity)
      value = magnitude == infinity ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    return (bits & sign) != 0 ? -value : value;
  }

  static uint32_t encode(double x) {
    if (std::isnan(x))
      return infinity | (one / 2);
    const double size = std::min(std::abs(x), 0x1p200);
    const int binade = size == 0 ? 0 : std::max(std::ilogb(size) - FractionBits - lowest, 0);
    // A significand that rounds up to two carries into the exponent.
    const auto significand = static_cast<uint32_t>(std::nearbyint(std::ldexp(size, -lowest - binade)));
    return std::min((static_cast<uint32_t>(binade) * one) + significand, infinity) | (std::signbit(x) ? sign : 0);
  }

  /// A double has more than twice the precision, so rounding twice does no harm.
  static uint32_t addPairs(uint32_t a, uint32_t b) {
    return encode(decode(a) + decode(b)) | (encode(decode(a >> 16) + decode(b >> 16)) << 16);
  }
};

uint64_t swapFlagged(uint64_t old, uint64_t data) {
  constexpr uint64_t flags = 0x8000'0000'8000'0000;
  const uint64_t chosen = ((data & flags) >> 31) * 0xffff'ffff;
  return (old & ~chosen) | (data & ~flags & chosen);
}

uint64_t orderedAdd(uint64_t old, uint64_t data) {
  const auto ticket = static_cast<uint32_t>(old);
  if (ticket != static_cast<uint32_t>(data))
    return old;
  return (((old >> 32) + (data >> 32)) << 32) | (ticket + 1);
}

uint64_t barrierArrive(uint64_t old, uint64_t data) {
  constexpr uint32_t pendingBits = (1U << 29) - 1;
  const auto arrivals = static_cast<uint32_t>(data);
  uint32_t state = static_cast<uint32_t>(old) - arrivals;
  if ((old & pendingBits) < arrivals)
    state = (state & ~pendingBits) | (old >> 32 & 0xffff);
  return (old >> 32 << 32) | state;
}

template <typename Float, typename Bits>
Bits update(AtomicOp op, Bits old, Bits data, Bits second) {
  using Signed = std::make_signed_t<Bits>;
  const auto a = std::bit_cast<Float>(old);
  const auto b = std::bit_cast<Float>(data);
  switch (op) {
  case AtomicOp::Add:
    return old + data;
  case AtomicOp::Subtract:
    return old - data;
  case AtomicOp::ReverseSubtract:
    return data - old;
  case AtomicOp::SubtractClamped:
    return old - std::min(old, data);
  case AtomicOp::SubtractIfFits:
    return old >= data ? old - data : old;
  case AtomicOp::Wrap:
    return old >= data ? old - data : old + second;
  case AtomicOp::Increment:
    return old >= data ? 0 : old + 1;
  case AtomicOp::Decrement:
    return std::min<Bits>(old - 1, data);
  case AtomicOp::MinSigned:
    return static_cast<Signed>(data) < static_cast<Signed>(old) ? data : old;
  case AtomicOp::MinUnsigned:
    return std::min(old, data);
  case AtomicOp::MaxSigned:
    return static_cast<Signed>(data) > static_cast<Signed>(old) ? data : old;
  case AtomicOp::MaxUnsigned:
    return std::max(old, data);
  case AtomicOp::And:
    return old & data;
  case AtomicOp::Or:
    return old | data;
  case AtomicOp::Xor:
    return old ^ data;
  case AtomicOp::MaskedOr:
    return (old & ~data) | second;
  case AtomicOp::Swap:
    return data;
  case AtomicOp::CompareSwap:
    return old == second ? data : old;
  case AtomicOp::SwapFlagged:
    return static_cast<Bits>(swapFlagged(old, data));
  case AtomicOp::OrderedAdd:
    return static_cast<Bits>(orderedAdd(old, data));
  case AtomicOp::BarrierArrive:
    return static_cast<Bits>(barrierArrive(old, data));
  case AtomicOp::FloatAdd:
    return std::bit_cast<Bits>(canonical(a + b));
  case AtomicOp::FloatAddFlushed:
    return std::bit_cast<Bits>(canonical(flushed(flushed(a) + flushed(b))));
  case AtomicOp::FloatMin:
    return std::isnan(a) || isBelow(b, a) ? std::bit_cast<Bits>(canonical(b)) : old;
  case AtomicOp::FloatMax:
    return std::isnan(a) || isBelow(a, b) ? std::bit_cast<Bits>(canonical(b)) : old;
  case AtomicOp::FloatCompareSwap:
    return a == std::bit_cast<Float>(second) ? data : old;
  case AtomicOp::PackedHalfAdd:
    return Narrow<10>::addPairs(static_cast<uint32_t>(old), static_cast<uint32_t>(data));
  case AtomicOp::PackedBfloatAdd:
    return Narrow<7>::addPairs(static_cast<uint32_t>(old), static_cast<uint32_t>(data));
  }
  return old;
}

} // namespace

uint64_t applyAtomic(AtomicOp op, unsigned bytes, uint64_t old, uint64_t data, uint64_t second) noexcept {
  if (bytes == 8)
    return update<double>(op, old, data, second);
  return update<float>(op, static_cast<uint32_t>(old), static_cast<uint32_t>(data), static_cast<uint32_t>(second));
}

} // namespace drywave::ir
