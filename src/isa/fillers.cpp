#include "isa/fillers.h"

#include <utility>

namespace drywave::isa {
namespace {

using Fillers = std::vector<Filler>;
using target::Generation;

// Far enough apart for the widest tuples.
constexpr uint32_t result = 32, first = 64, second = 96, third = 128;
constexpr uint32_t scalarFirst = 8, scalarSecond = 16, scalarThird = 24;
constexpr uint32_t execLo = 0x7e, inlineZero = 0x80;

uint32_t nullOf(Generation generation) { return generation == Generation::Gfx10 ? 0x7d : 0x7c; }

Filler flag(uint8_t bit) { return {{bit, 1}, {0, 1}}; }

/// A register that the instruction may lack.
Filler optional(Field field, uint32_t value) { return {field, {value, 0}}; }

Filler anySource(uint8_t bit, uint32_t vgpr, uint32_t sgpr) { return {{bit, 9}, {source::firstVgpr + vgpr, sgpr, 0}}; }

Fillers withThreeSources(Fillers fillers) {
  fillers.insert(fillers.end(), {anySource(32, first, scalarFirst), anySource(41, second, scalarSecond),
                                 anySource(50, third, scalarThird)});
  return fillers;
}

/// The bits of op_sel_hi are usually ones, but most matrix products have other uses for them.
Fillers packed(Generation generation) {
  if (generation == Generation::Gfx10 || generation == Generation::Gfx11)
    return withThreeSources({optional({14, 1}, 1), optional({59, 2}, 3), {{0, 8}, {result}}});
  return withThreeSources({flag(14), {{59, 2}, {0, 3, 1}}, optional({0, 8}, result)});
}

Fillers scalarMemory(Generation generation) {
  const Filler offset = generation == Generation::Gfx9 ? optional({17, 1}, 1) : optional({57, 7}, nullOf(generation));
  return {offset, optional({6, 7}, result), optional({0, 6}, scalarFirst / 2)};
}

Fillers flat(Generation generation) {
  if (generation >= Generation::Gfx12)
    return {flag(52),
            {{0, 7}, {scalarFirst, nullOf(generation), 0}},
            optional({32, 8}, result),
            optional({55, 8}, second),
            optional({64, 8}, first),
            optional({49, 1}, 1)};
  const uint32_t noBase = generation == Generation::Gfx9 ? 0x7f : nullOf(generation);
  return {flag(generation == Generation::Gfx11 ? 14 : 16),
          {{48, 7}, {scalarFirst, noBase, 0}},
          optional({32, 8}, first),
          optional({40, 8}, second),
          optional({56, 8}, result)};
}

Fillers buffer(Generation generation, bool typed) {
  // One 32-bit float. gfx9 has two fields for it, later generations one number.
  const uint32_t floatFormat = generation == Generation::Gfx9 ? 4 | 7 << 4 : 22;
  if (generation >= Generation::Gfx12)
    return {flag(52),
            {{55, 7}, {typed ? floatFormat : 1}},
            optional({0, 7}, nullOf(generation)),
            optional({32, 8}, result),
            optional({41, 9}, scalarFirst)};
  Fillers fillers{optional({40, 8}, result), optional({48, 5}, scalarFirst / 4), optional({56, 8}, inlineZero)};
  if (typed)
    fillers.push_back({{19, 7}, {floatFormat}});
  else
    fillers.insert(fillers.begin(), {flag(16), flag(15), flag(14), flag(13)});
  return fillers;
}

Fillers image(const Format& format, Generation generation) {
  const std::vector<uint32_t> dimensions{1, 6, 0}; // 2D, multisampled, 1D.
  const std::vector<uint32_t> channelMasks{1, 3, 15};
  if (generation == Generation::Gfx1250)
    return {{{64, 8}, {scalarFirst}},
            {{72, 8}, {scalarSecond}},
            {{80, 8}, {nullOf(generation)}},
            {{88, 8}, {nullOf(generation)}}};
  if (generation == Generation::Gfx12) {
    const bool sampled = format.match >> 26 == 0b111001;
    return {{{0, 3}, dimensions},
            flag(4),
            {{22, 4}, channelMasks},
            optional({55, 9}, sampled ? scalarThird : 0),
            {{32, 8}, {result}},
            {{41, 9}, {scalarSecond}},
            {{64, 32}, {0x43424140, 0x424140, 0x4140, 0x40}}};
  }
  const bool gfx11 = generation == Generation::Gfx11;
  const Filler dimension =
      generation == Generation::Gfx9 ? flag(14) : Filler{{static_cast<uint8_t>(gfx11 ? 2 : 3), 3}, dimensions};
  return {dimension,
          flag(15),
          flag(gfx11 ? 7 : 12),
          {{8, 4}, channelMasks},
          {{32, 8}, {first}},
          {{40, 8}, {result}},
          {{48, 5}, {scalarSecond / 4}},
          optional({static_cast<uint8_t>(gfx11 ? 58 : 53), 5}, scalarThird / 4)};
}

// The halves of a pair read from different register banks, and write one even and one odd register.
Fillers dual() {
  return {{{0, 9}, {source::firstVgpr + first}},      optional({9, 8}, second + 1),  {{56, 8}, {result}},
          {{32, 9}, {source::firstVgpr + first + 2}}, optional({41, 8}, second + 3), {{49, 7}, {(result + 2) / 2}}};
}

Fillers dualWithThreeSources() {
  return {{{0, 9}, {source::firstVgpr + first}},
          optional({48, 8}, second),
          optional({56, 8}, scalarThird),
          {{64, 8}, {result}},
          {{32, 9}, {source::firstVgpr + first + 2}},
          optional({72, 8}, second + 2),
          optional({80, 8}, scalarThird + 2),
          {{88, 8}, {result + 3}}};
}

} // namespace

Fillers fillersOf(const Format& format, Generation generation) {
  constexpr uint32_t roundingModeBits = 0x1801; // hwreg(HW_REG_MODE, 0, 4)
  switch (format.encoding) {
  case Encoding::Sop1:
    return {optional({16, 7}, result), {{0, 8}, {scalarFirst, inlineZero, 0}}};
  case Encoding::Sop2:
    return {optional({16, 7}, result), {{0, 8}, {scalarFirst}}, {{8, 8}, {scalarSecond}}};
  case Encoding::Sopc:
    return {{{0, 8}, {scalarFirst}}, {{8, 8}, {2}}};
  case Encoding::Sopk:
    return {optional({16, 7}, result), {{0, 16}, {roundingModeBits}}};
  case Encoding::Smem:
    return scalarMemory(generation);
  case Encoding::Vop1:
    return {optional({17, 8}, result), anySource(0, first, scalarFirst)};
  case Encoding::Vop2:
    return {{{17, 8}, {result}}, anySource(0, first, scalarFirst), {{9, 8}, {second}}};
  case Encoding::Vopc:
    return {anySource(0, first, scalarFirst), {{9, 8}, {second}}};
  case Encoding::Vop3:
    return withThreeSources({{{0, 8}, {result, execLo, 0}}});
  case Encoding::Vop3p:
    return packed(generation);
  case Encoding::Vopd:
    return dual();
  case Encoding::Vopd3:
    return dualWithThreeSources();
  case Encoding::Ds:
    return {flag(generation == Generation::Gfx9 ? 16 : 17), optional({32, 8}, first), optional({40, 8}, second),
            optional({48, 8}, third), optional({56, 8}, result)};
  case Encoding::Flat:
    return flat(generation);
  case Encoding::Buffer:
  case Encoding::TypedBuffer:
    return buffer(generation, format.encoding == Encoding::TypedBuffer);
  case Encoding::Image:
    return image(format, generation);
  case Encoding::Interpolation:
    return {{{32, 32}, {0, 0x04020100}}};
  case Encoding::Sopp:
  case Encoding::Export:
    return {};
  }
  std::unreachable();
}

} // namespace drywave::isa
