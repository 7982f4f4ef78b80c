// Where vector memory instructions go.
#pragma once

#include "lift/lifter.h"

namespace drywave::lift::memory {

/// The address of a flat, global or scratch instruction, from its offset and its operands with these numbers. Either
/// may be `off`, and the scalar one may be missing. `bytes` is what scale_offset multiplies by.
ir::Handle flatAddress(Lifter& lifter, ir::Space space, unsigned vectorOperand, unsigned scalarOperand, unsigned bytes);

struct BufferPlace {
  U64 address;
  U32 room; ///< How many bytes from the address on are in range.

  /// For the accesses that are in range entirely or not at all: atomics, and those with a format.
  Bool holds(unsigned bytes) const { return room >= bytes; }
};

/// Whether an instruction converts through a format. GFX9 gives the descriptor's format bits another job otherwise.
enum class Formatted : bool { No, Yes };

/// Where a buffer instruction reaches `bytes` bytes. Its last three operands are the address registers, the descriptor
/// and the scalar offset.
BufferPlace bufferPlace(Lifter& lifter, unsigned bytes, Formatted formatted = Formatted::No);

/// What the scalar unit makes of a buffer descriptor.
struct ScalarBuffer {
  U64 base, bytes;
};
ScalarBuffer scalarBuffer(Lifter& lifter, const isa::Operand& descriptor);

/// `bytes`, or the most that a U32 can say.
inline U32 asRoom(U64 bytes) { return low(min(bytes, 0xffff'ffff)); }

} // namespace drywave::lift::memory
