#include "isa/screen.h"

namespace drywave::isa {
namespace {

using target::Generation;

/// The printer has no name for the last value of an SDWA selector, and takes it for unreachable.
bool hasValidSelectors(Encoding encoding, const Words& words) {
  constexpr Field destinationSelect{40, 3}, destinationUnused{43, 2}, source0Select{48, 3}, source1Select{56, 3};
  const auto reserved = [&](Field field) { return field.read(words) == field.mask(); };
  if (encoding != Encoding::Vopc && (reserved(destinationSelect) || reserved(destinationUnused)))
    return false;
  return !reserved(source0Select) && (encoding == Encoding::Vop1 || !reserved(source1Select));
}

} // namespace

bool isSafeToDisassemble(const target::Target& target, const Format& format, const Words& words) {
  switch (format.encoding) {
  case Encoding::Vop1:
  case Encoding::Vop2:
  case Encoding::Vopc:
    return Field{0, 9}.read(words) != source::sdwa || hasValidSelectors(format.encoding, words);
  case Encoding::Vop3p:
    return target.generation != Generation::Gfx1250 || format.opcode.read(words) != 0x33 ||
           (words[1] & 0x20100) == 0x20100;
  default:
    return true;
  }
}

} // namespace drywave::isa
