// The atomics that scalar, flat, global and buffer instructions have in common.
#pragma once

#include "ir/atomic.h"
#include "lift/lifter.h"

namespace drywave::lift::memory {

struct AtomicShape {
  std::string_view names; ///< What follows "atomic_". The first is the oldest spelling.
  uint8_t bytes = 4;
  ir::AtomicOp op = ir::AtomicOp::Add;
};

/// Those that the scalar unit has too.
std::span<const AtomicShape> integerAtomics();
std::vector<AtomicShape> vectorAtomics();

/// The value of `bytes` bytes that starts at dword `first` of the operand.
U64 readAtomicData(Lifter& lifter, const isa::Operand& operand, unsigned bytes, unsigned first = 0);
void writeAtomicResult(Lifter& lifter, isa::Operand destination, unsigned bytes, U64 old);

/// Applies the atomic with the registers of `data`: its operand, followed by what to compare with.
U64 performAtomic(Lifter& lifter, ir::Access access, Mask lanes, U64 address, const isa::Operand& data);

} // namespace drywave::lift::memory
