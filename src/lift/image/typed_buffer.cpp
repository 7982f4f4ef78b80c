// Buffer instructions that convert. `tbuffer` ones name their format; `buffer` ones take it from the descriptor, along
// with a swizzle.
#include "lift/image/image.h"
#include "lift/image/texel.h"
#include "lift/memory/access.h"
#include "lift/memory/address.h"

namespace drywave::lift::image {
namespace {

using target::Generation;

struct Form {
  bool namesFormat = false;
  unsigned channels = 1;
  bool d16 = false, highHalf = false;
};

struct Element {
  TexelFormat format;
  Swizzle swizzle;
  U64 address;
  Mask lanes; ///< Those that are in range.
};

U32 formatCode(Lifter& lifter, const Form& form, U32 lastWord) {
  const Generation generation = lifter.target().generation;
  if (form.namesFormat) {
    const int64_t code = lifter.modifier("format", 1);
    return lifter.constant(generation == Generation::Gfx9 ? code % 16 + code / 16 * 64 : code);
  }
  if (generation == Generation::Gfx9)
    return field(lastWord, 15, 4) + (field(lastWord, 12, 3) * 64);
  return field(lastWord, 12, generation == Generation::Gfx10 ? 7 : 6);
}

Element locate(Lifter& lifter, const Form& form) {
  const memory::BufferPlace place = memory::bufferPlace(lifter, 1, memory::Formatted::Yes);
  const Dwords descriptor = lifter.readDwords(lifter.operand(lifter.operandCount() - 2));
  const TexelFormat format(lifter, formatCode(lifter, form, descriptor[3]));

  const Bool reached = !lifter.exec().where(place.holds(1)).empty();
  lifter.stopIf(reached & (format.bytes() == 0), unsupported("the buffer's format is invalid"));
  const Bool hasSmallElements =
      lifter.target().generation >= Generation::Gfx11 ? (descriptor[1] >> 30) == 1 : (descriptor[1] >> 31) == 1;
  lifter.stopIf(reached & hasSmallElements & (format.bytes() > 4),
                unsupported("the format is wider than the elements of its swizzled buffer"));

  return {format,
          {form.namesFormat ? lifter.constant(Swizzle::identity) : descriptor[3]},
          place.address,
          lifter.exec().where(place.room >= format.bytes())};
}

void loadElement(Lifter& lifter, const Form& form) {
  const auto [format, swizzle, address, lanes] = locate(lifter, form);
  const Quad texel = format.load(memory::loadAccess(lifter, ir::Space::Global, 4), lanes, address);
  Dwords results;
  for (unsigned i = 0; i < form.channels; ++i)
    results.push_back(format.read(texel, swizzle[i]));
  if (form.highHalf)
    memory::writeLoadedHalf(lifter, lifter.operand(0), true, format.narrow(results[0]));
  else
    format.writeData(lifter.operand(0), results, form.d16);
}

void storeElement(Lifter& lifter, const Form& form) {
  const auto [format, swizzle, address, lanes] = locate(lifter, form);
  const Dwords data = form.highHalf ? Dwords{format.widen(lifter.read(lifter.operand(0)) >> 16)}
                                    : format.readData(lifter.operand(0), form.channels, form.d16);
  Quad results;
  for (unsigned i = 0; i < 4; ++i)
    results[i] = i < data.size() ? data[i] : missingChannel(lifter, data[0]);
  format.store(memory::storeAccess(lifter, ir::Space::Global, 4), lanes, address, format.write(results, swizzle));
}

void add(Table& table, std::string_view suffixes, const Form& form) {
  const std::string_view unit = form.namesFormat ? "tbuffer" : "buffer";
  table.add(memory::prefixed(fmt::format("{}_load_", unit), suffixes),
            [form](Lifter& lifter) { loadElement(lifter, form); });
  table.add(memory::prefixed(fmt::format("{}_store_", unit), suffixes),
            [form](Lifter& lifter) { storeElement(lifter, form); });
}

} // namespace

void addTypedBuffers(Table& table) {
  for (const bool namesFormat : {false, true}) {
    for (unsigned channels = 1; channels <= 4; ++channels) {
      const std::string_view names = std::string_view("xyzw").substr(0, channels);
      add(table, fmt::format("format_{}", names), {namesFormat, channels});
      add(table, fmt::format("format_d16_{0} d16_format_{0}", names), {namesFormat, channels, true});
    }
  }
  add(table, "format_d16_hi_x d16_hi_format_x", {.d16 = true, .highHalf = true});
}

} // namespace drywave::lift::image
