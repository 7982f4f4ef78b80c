// What an atomic access leaves in memory. Engines supply the atomicity.
#pragma once

#include <cstdint>

namespace drywave::ir {

/// Below, `old` is the value in memory, and `data` and `second` are the access's operands.
enum class AtomicOp : uint8_t {
  Add,
  Subtract,
  ReverseSubtract,
  SubtractClamped, ///< Stops at zero.
  SubtractIfFits,  ///< Keeps `old` when `data` is larger.
  Wrap,            ///< Subtracts `data` if it fits, and else adds `second`.
  Increment,       ///< Counts up to `data`, then starts again at zero.
  Decrement,       ///< Counts down to zero, then starts again at `data`.
  MinSigned,
  MinUnsigned,
  MaxSigned,
  MaxUnsigned,
  And,
  Or,
  Xor,
  MaskedOr, ///< Clears the bits of `data` and sets those of `second`.
  Swap,
  CompareSwap, ///< Stores `data` if `old` equals `second`.
  SwapFlagged, ///< Stores each dword of `data` whose top bit is set, without that bit.
  OrderedAdd,  ///< If the low dwords agree, counts that ticket up and adds the high dwords.
  /// Counts down the 29 low bits. Past zero they start again from the high dword, and the 3 above count the phases.
  BarrierArrive,

  // On floats as wide as the access, rounded to nearest.
  FloatAdd,
  FloatAddFlushed, ///< Denormal operands and sums become zero.
  FloatMin,        ///< A number wins over a NaN, and -0 is below +0.
  FloatMax,
  FloatCompareSwap, ///< The zeros are equal, and a NaN equals nothing.
  PackedHalfAdd,
  PackedBfloatAdd,
};

/// The value that replaces `old`. `bytes` is 4 or 8; with 4, the high halves are ignored and come back zero.
uint64_t applyAtomic(AtomicOp op, unsigned bytes, uint64_t old, uint64_t data, uint64_t second) noexcept;

} // namespace drywave::ir
