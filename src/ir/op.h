// The operations of the wave IR.
//
// A value is a bit pattern of 1, 32 or 64 bits; an operation decides whether it is a float. A value is *uniform* (one
// for the wave) or *varying* (one for each lane). Nobody declares which: a lane-wise operation is uniform when all its
// operands are. A *mask* is a uniform integer with one bit a lane, as wide as the wave.
#pragma once

#include <cstdint>
#include <string_view>

namespace drywave::ir {

enum class Type : uint8_t { None, B1, B32, B64 };

enum class Op : uint8_t {
  // Leaves.
  Constant, ///< The immediate.
  Input,    ///< The `Input` that the immediate names.
  LaneId,

  // Lane-wise integer operations. A shift count is a B32, taken modulo the width.
  Add,
  Sub,
  Mul,
  MulHighU,
  MulHighS,
  And,
  Or,
  Xor,
  Shl,
  ShrU,
  ShrS,
  MinU,
  MinS,
  MaxU,
  MaxS,
  Eq,
  LessU,
  LessS,
  Select,
  ExtendU, ///< B32 to B64.
  ExtendS,
  Low, ///< B64 to B32.
  High,
  Pack, ///< (low, high) to B64.
  PopCount,
  LeadingZeros, ///< The width for zero, as for TrailingZeros. The three counts are B32.
  TrailingZeros,
  ReverseBits,
  Copy,

  // Lane-wise float operations, under the node's FloatMode. A NaN that one of them computes is the positive quiet NaN
  // with no payload. FNeg and FAbs only touch the sign bit.
  FNeg,
  FAbs,
  FAdd,
  FMul,
  FFma,
  FDiv,
  FSqrt,
  FMin, ///< A number wins over a NaN, and -0 is below +0.
  FMax,
  FFloor,
  FCeil,
  FTrunc,
  FRoundEven,
  FConvert, ///< From the FloatMode in the immediate, whose `flushInputs` applies, to the node's.
  FFromU32,
  FFromS32,
  FToU32, ///< Truncates and saturates; NaN gives zero.
  FToS32,
  FEq,
  FLess,
  FLessEq,
  FFlush,     ///< Turns a denormal into a zero of its sign.
  FCanonical, ///< Turns any NaN into the positive quiet one.
  // These are made of the ones above before an engine for the CPU sees them.
  FScale, ///< x * 2^n for a signed B32 n, rounded once.
  FExp2,
  FLog2,
  FRsqrt,
  FSin, ///< Of an angle in whole turns.
  FCos,
  Apply, ///< The region's LaneFunction that the immediate names, on up to four operands.

  // Across lanes.
  Spread,    ///< (mask): each lane's own bit.
  Merge,     ///< (mask, new, old): a masked write, which gives the new value in the lanes of the mask.
  Ballot,    ///< (condition, mask): the lanes of the mask in which the condition holds.
  ReadLane,  ///< (value, uniform lane). Lane numbers are taken modulo the wave size.
  Shuffle,   ///< (value, lane): each lane reads the lane that it names.
  Scatter,   ///< (value, lane, mask): the mask's lanes write to the lanes that they name. The last wins; the rest is 0.
  Matrix,    ///< The region's MatrixProduct that the immediate names, on registers. Its results are Parts.
  Footprint, ///< (index): see engine/core/footprint.h.
  Part,      ///< (operation): its result number `immediate`.

  // Pinned to their place in a block.
  Phi,
  GetRegister, ///< ([uniform index]): the `Register` in the immediate.
  SetRegister, ///< (value, [uniform index]).
  Load,        ///< (AccessOperand...), with an `Access` in the immediate. Its dwords are Parts.
  Store,       ///< (AccessOperand..., dwords...).
  Atomic,      ///< (AccessOperand..., data, second data): the old value.
  Wait,        ///< An `s_waitcnt` of any spelling, with `WaitCount` in the immediate. Only observers care.
  Fence,       ///< A cache operation, with `Fence` in the immediate. Only observers care.
  Probe,   ///< (mask, anything...): calls the wave's observer, with `Probe` in the immediate. Its results are Parts.
  Arrive,  ///< Signals the workgroup's barrier: 1 in the first wave to do so, else 0.
  Clock,   ///< A B64 that counts at 100 MHz.
  Message, ///< (payload): tells the host the message in the immediate.
  StopIf,  ///< (uniform condition): stops with the region's error that the immediate names.

  // The last node of a block.
  Jump,
  Branch, ///< (uniform condition): to the first successor if it holds.
  Await,  ///< Goes on once every wave of the workgroup has arrived as often as this one.
  Yield,  ///< Goes on after other waves have had a turn.
  Exit,   ///< (absolute address): leaves the region.
  End,
};

/// What is the same throughout a wave's life. Each is a B64.
enum class Input : uint8_t {
  ImageAddress, ///< Where the code object is loaded.
  KernargAddress,
  PacketAddress,
  QueueAddress,
  DispatchId,
  WorkgroupX,
  WorkgroupY,
  WorkgroupZ,
  WaveIndex,      ///< Within the workgroup.
  ScratchAddress, ///< Of the wave's scratch, in which dword d of lane l is at 4 * (d * waveSize + l).
  ScratchBytes,   ///< For one lane.
  LdsBytes,

  // Only a kernel that is lifted for workgroups of any shape has these, so no engine for the CPU meets them.
  LaunchedLanes, ///< The first EXEC.
  WaveCount,     ///< Of the workgroup.
  WorkitemX,     ///< The three ids are the only inputs that vary.
  WorkitemY,
  WorkitemZ,
};
inline constexpr unsigned inputCount = static_cast<unsigned>(Input::LdsBytes) + 1;

std::string_view nameOf(Op op);

constexpr bool isBetween(Op op, Op first, Op last) { return op >= first && op <= last; }
constexpr bool isLaneWise(Op op) { return isBetween(op, Op::Add, Op::Apply); }
constexpr bool isFloat(Op op) { return isBetween(op, Op::FNeg, Op::FCos); }
constexpr bool isAccess(Op op) { return isBetween(op, Op::Load, Op::Atomic); }
constexpr bool isPinned(Op op) { return op >= Op::Phi; }
constexpr bool isTerminator(Op op) { return op >= Op::Jump; }
/// Whether the operation matters even when nothing uses its value. A load can fault.
constexpr bool hasEffect(Op op) { return op >= Op::SetRegister; }

constexpr unsigned bitsOf(Type type) { return type == Type::B64 ? 64 : type == Type::B32 ? 32 : 1; }
constexpr uint64_t allOnes(Type type) { return ~uint64_t{0} >> (64 - bitsOf(type)); }

} // namespace drywave::ir
