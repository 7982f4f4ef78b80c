// LLVM's disassembler takes some invalid words for unreachable and crashes on them. These are all the kinds that
// mutating every instruction of every family has brought up.
#include "isa/screen.h"

#include <algorithm>
#include <initializer_list>

namespace drywave::isa {
namespace {

using target::Generation;

constexpr Field source0{32, 9}, source1{41, 9}, source2{50, 9};

bool namesLiteral(const Words& words, std::initializer_list<Field> sources) {
  return std::ranges::any_of(sources, [&](Field field) {
    return field.read(words) == source::literal || field.read(words) == source::literal64;
  });
}

/// The printer has no name for the last value of an SDWA selector.
bool hasValidSelectors(Encoding encoding, const Words& words) {
  constexpr Field destinationSelect{40, 3}, destinationUnused{43, 2}, source0Select{48, 3}, source1Select{56, 3};
  const auto reserved = [&](Field field) { return field.read(words) == field.mask(); };
  if (encoding != Encoding::Vopc && (reserved(destinationSelect) || reserved(destinationUnused)))
    return false;
  return !reserved(source0Select) && (encoding == Encoding::Vop1 || !reserved(source1Select));
}

/// A product of 8-, 6- or 4-bit floats has its register tuples cut to the format's size, whether they are such or not.
bool hasRegistersToCut(Generation generation, const Words& words) {
  const uint32_t opcode = words[0] >> 16;
  const bool mixedFormats = generation == Generation::Gfx9 ? opcode == 0xd3ad || opcode == 0xd3ae
                                                           : generation == Generation::Gfx1250 && opcode == 0xcc33;
  return !mixedFormats || (source0.read(words) >= source::firstVgpr && source1.read(words) >= source::firstVgpr);
}

bool isSafePackedOrMatrix(Generation generation, const Words& words) {
  if (isScalePrefix(generation, words[0])) {
    const Words product{words[2], words[3]};
    const bool joined = words[2] >> 24 == words[0] >> 24;
    return !namesLiteral(words, {source0, source1}) &&
           (!joined || (hasRegistersToCut(generation, product) && !namesLiteral(product, {source0, source1, source2})));
  }
  return hasRegistersToCut(generation, words);
}

/// The instructions on split barriers take their source from M0 or an inline constant.
bool isBarrierWithLiteral(Generation generation, const Format& format, const Words& words) {
  const uint32_t opcode = format.opcode.read(words);
  return generation >= Generation::Gfx12 && opcode >= 0x4e && opcode <= 0x57 && namesLiteral(words, {{0, 8}});
}

/// From gfx10 on, v_cmpx writes EXEC alone, though its long encoding still has a destination.
bool isCompareToExec(Generation generation, const Format& format, const Words& words) {
  const uint32_t opcode = format.opcode.read(words), execBit = generation == Generation::Gfx10 ? 0x10 : 0x80;
  return generation != Generation::Gfx9 && format.encoding == Encoding::Vop3 && opcode < 0x100 &&
         (opcode & execBit) != 0;
}

} // namespace

bool isSafeToDisassemble(Generation generation, const Format& format, const Words& words) {
  const bool forbiddenLiteral = generation == Generation::Gfx9 && namesLiteral(words, {source0, source1, source2});
  switch (format.encoding) {
  case Encoding::Sop1:
    return !isBarrierWithLiteral(generation, format, words);
  case Encoding::Vop1:
  case Encoding::Vop2:
  case Encoding::Vopc:
    return Field{0, 9}.read(words) != source::sdwa || hasValidSelectors(format.encoding, words);
  case Encoding::Vop3:
    return !forbiddenLiteral;
  case Encoding::Vop3p:
    return !forbiddenLiteral && isSafePackedOrMatrix(generation, words);
  case Encoding::Vopd3:
    return !namesLiteral(words, {{0, 9}, source0});
  case Encoding::Buffer:
  case Encoding::TypedBuffer:
    return generation >= Generation::Gfx12 || !namesLiteral(words, {{56, 8}});
  default:
    return true;
  }
}

bool isDecodedByMistake(Generation generation, const Words& words) {
  // gfx1250 replaced the matrix products of gfx12, but LLVM still looks in their table.
  const uint32_t opcode = words[0] >> 16;
  return generation == Generation::Gfx1250 && opcode >= 0xcc40 && opcode <= 0xcc5a;
}

void fillUnusedFields(Generation generation, const Format& format, Words& words) {
  const auto fill = [&](Field field, uint32_t value) {
    if (field.read(words) == 0)
      field.write(words, value);
  };
  constexpr uint32_t execLo = 0x7e, null = 0x7c;
  if (isCompareToExec(generation, format, words))
    fill({0, 8}, execLo);
  if (generation != Generation::Gfx1250)
    return;

  const bool scaled = isScalePrefix(generation, words[0]);
  if (scaled)
    fill(source2, source::firstVgpr);
  constexpr uint32_t fp4Product = 0xcc88;
  if (words[scaled ? 2 : 0] >> 16 == fp4Product)
    fill(scaled ? Field{78, 1} : Field{14, 1}, 1);
  if (format.encoding == Encoding::Image) {
    constexpr Field dimension{0, 3}, channelMask{22, 4}, fifthAddress{56, 8};
    fill(dimension, 1);
    fill(channelMask, 1);
    fill(fifthAddress, null);
  }
}

} // namespace drywave::isa
