// What memory instructions share, however they form their addresses: cache modifiers, and the shapes of their data.
#pragma once

#include "lift/table.h"

namespace drywave::lift::memory {

// Accesses with the scope and the temporal hint that the instruction's cache modifiers give.
ir::Access loadAccess(Lifter& lifter, ir::Space space, unsigned bytes);
ir::Access storeAccess(Lifter& lifter, ir::Space space, unsigned bytes);
ir::Access atomicAccess(Lifter& lifter, ir::Space space, unsigned bytes, ir::AtomicOp op);
/// Whether the cache modifiers of an atomic ask for the old value.
bool returnsOldValue(Lifter& lifter);

inline ir::Access ldsAccess(unsigned bytes, ir::Counter counter = ir::Counter::Lds) {
  return {
      .space = ir::Space::Lds, .bytes = static_cast<uint8_t>(bytes), .counter = counter, .scope = ir::Scope::Workgroup};
}

/// Where an instruction reaches LDS that has no register for that address.
U32 addressFromM0(Lifter& lifter);

/// The mask of an access that a wave makes once, whatever EXEC holds.
inline Mask firstLane(const Lifter& lifter) { return Mask::fromBits(lifter.constant<U64>(1)); }

/// The semantics of a prefetch, or of an operation on the scalar cache. There are no caches.
void controlCache(Lifter& lifter);
/// The same for the vector caches, where observers care. Without `scope`, the instruction's modifiers give it.
Semantics fence(bool writesBack, bool invalidates, std::optional<ir::Scope> scope = {});

/// How bytes in memory correspond to registers.
struct Shape {
  std::string_view names;   ///< What follows "load_" or "store_", in the older and the newer spelling.
  std::string_view ldsName; ///< The same for LDS, which has one spelling.
  uint8_t bytes = 4;
  bool isSigned = false;
  isa::Operand::Half half = isa::Operand::Half::Whole;
};

std::span<const Shape> loadShapes();
std::span<const Shape> storeShapes();

/// Loaded bytes as whole registers.
Dwords extended(const Shape& shape, Dwords loaded);
void writeLoaded(Lifter& lifter, const isa::Operand& destination, const Shape& shape, Dwords loaded);
/// Writes 16 loaded bits to one half of a register. Memory with ECC clears the other half.
void writeLoadedHalf(Lifter& lifter, const isa::Operand& destination, bool highHalf, U32 value);
/// The end of a load that bypasses the registers: lanes lie side by side in LDS, from M0 plus the offset on.
void writeLoadedToLds(Lifter& lifter, const Shape& shape, Dwords loaded);
Dwords readStored(Lifter& lifter, const isa::Operand& source, const Shape& shape);

/// `prefix` before each of the space-separated `names`.
std::string prefixed(std::string_view prefix, std::string_view names);

/// How much is left of `size` after `used`.
template <typename T>
T remaining(T size, T used) {
  return size - min(size, used);
}

} // namespace drywave::lift::memory
