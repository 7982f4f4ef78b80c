#include "ir/atomic.h"

#include "numerics/element.h"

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

/// A double has more than twice the precision, so rounding twice does no harm.
uint32_t addPairs(numerics::Element element, uint64_t a, uint64_t b) {
  const auto sumAt = [&](unsigned shift) {
    return encode(element, decode(element, a >> shift) + decode(element, b >> shift));
  };
  return sumAt(0) | sumAt(16) << 16;
}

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
    return addPairs(numerics::Element::F16, old, data);
  case AtomicOp::PackedBfloatAdd:
    return addPairs(numerics::Element::Bf16, old, data);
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
