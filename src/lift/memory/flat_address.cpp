#include "lift/memory/address.h"

namespace drywave::lift::memory {
namespace {

/// On gfx1250, a flat pointer to scratch names its lane in bits 52 to 56. Clearing a lane's own number gives the
/// aperture's plain form, and leaves a pointer into another lane's scratch as a bad address.
U64 withoutLaneNumber(U64 address) {
  const Bool inScratch = (high(address) >> 26) == (ir::scratchAperture >> 58);
  return pack(low(address), high(address) ^ select(inScratch, laneId(*address.builder) << 20, 0));
}

} // namespace

ir::Handle flatAddress(Lifter& lifter, ir::Space space, unsigned vectorOperand, unsigned scalarOperand,
                       unsigned bytes) {
  const auto isOn = [&](unsigned index) {
    return index < lifter.operandCount() && lifter.operand(index).kind != isa::Operand::Kind::Off;
  };
  const auto readOrZero = [&](unsigned index) {
    return isOn(index) ? lifter.read(lifter.operand(index)) : lifter.constant(0);
  };
  const int64_t offset = lifter.modifier("offset", 0);
  const unsigned scale = lifter.flag("scale_offset") ? bytes : 1;
  if (space == ir::Space::Scratch)
    return readOrZero(scalarOperand) + (readOrZero(vectorOperand) * scale) + offset;

  const bool isGfx1250 = lifter.target().generation == target::Generation::Gfx1250;
  U64 address = lifter.read64(lifter.operand(isOn(scalarOperand) ? scalarOperand : vectorOperand));
  if (isOn(scalarOperand)) {
    const U32 index = readOrZero(vectorOperand);
    address = address + ((isGfx1250 ? as<U64>(widen(as<I32>(index))) : widen(index)) * scale);
  }
  address = address + offset;
  return space == ir::Space::Flat && isGfx1250 ? withoutLaneNumber(address) : address;
}

} // namespace drywave::lift::memory
