// Image instructions that take whole coordinates and no sampler. Outside the image, loads give zeros (or the ones that
// the swizzle asks for), and stores and atomics do nothing.
#include "lift/memory/access.h"

#include "lift/image/address.h"
#include "lift/image/image.h"
#include "lift/memory/atomics.h"

#include <bit>

namespace drywave::lift::image {
namespace {

/// How texels correspond to registers.
enum class Data : uint8_t { Converted, Packed, PackedSigned };

struct Target {
  Image image;
  U64 address;
  Mask lanes; ///< Those inside the image.
};

Image readImage(Lifter& lifter) {
  lifter.flag("unorm"); // Whole coordinates are never normalised.
  return {lifter, lifter.operand(lifter.operandCount() - 1)};
}

Target locate(Lifter& lifter, bool hasLevel) {
  const Image image = readImage(lifter);
  image.requirePlainLayout(lifter);
  const Address address(lifter, lifter.operandCount() - 2, image);
  const Position position{address.coordinate(0), address.coordinate(1), address.coordinate(2) + address.layer()};
  const Bool inside = hasLevel ? image.contains(position) & (address.level() == 0) : image.contains(position);
  return {image, image.addressOf(position), lifter.exec().where(inside)};
}

Dwords chosen(unsigned mask, auto valueOf) {
  Dwords values;
  for (unsigned channel = 0; channel < 4; ++channel)
    if ((mask >> channel & 1) != 0)
      values.push_back(valueOf(channel));
  return values;
}

void load(Lifter& lifter, bool hasLevel, Data data) {
  const auto [image, address, lanes] = locate(lifter, hasLevel);
  Quad texel = image.format.load(memory::loadAccess(lifter, ir::Space::Global, 4), lanes, address);
  if (data == Data::PackedSigned) {
    const U32 spareBits = 32 - (min(image.format.bytes(), 4) * 8);
    texel[0] = as<U32>(as<I32>(texel[0] << spareBits) >> spareBits);
  }
  const bool converts = data == Data::Converted;
  const Dwords results = chosen(channelMask(lifter), [&](unsigned channel) {
    return converts ? image.format.read(texel, image.swizzle[channel]) : texel[channel];
  });
  image.format.writeData(lifter.operand(0), results, converts && lifter.flag("d16"));
}

void store(Lifter& lifter, bool hasLevel, Data data) {
  const auto [image, address, lanes] = locate(lifter, hasLevel);
  const unsigned mask = channelMask(lifter);
  const bool converts = data == Data::Converted;
  const Dwords given = image.format.readData(lifter.operand(0), std::popcount(mask), converts && lifter.flag("d16"));
  Quad values;
  for (unsigned channel = 0, next = 0; channel < 4; ++channel)
    values[channel] = (mask >> channel & 1) != 0 ? given[next++] : missingChannel(lifter, given[0]);
  image.format.store(memory::storeAccess(lifter, ir::Space::Global, 4), lanes, address,
                     converts ? image.format.write(values, image.swizzle) : values);
}

void atomic(Lifter& lifter, ir::AtomicOp op) {
  const bool compares = op == ir::AtomicOp::CompareSwap || op == ir::AtomicOp::FloatCompareSwap;
  const unsigned mask = channelMask(lifter), bytes = 4 * std::popcount(mask) / (compares ? 2 : 1);
  if (mask != (compares ? 3U : 1U) && mask != (compares ? 15U : 3U))
    throw invalidInput("dmask {:#x} does not fit this atomic", mask);
  const bool packed = op == ir::AtomicOp::PackedHalfAdd || op == ir::AtomicOp::PackedBfloatAdd;
  if (packed && bytes == 8)
    throw unsupported("packed atomics on texels of 64 bits are not implemented");

  const auto [image, address, lanes] = locate(lifter, false);
  lifter.stopIf(!lanes.empty() & (image.format.bytes() != bytes),
                invalidInput("the image's texels are not as wide as the atomic"));
  const U64 old = memory::performAtomic(lifter, memory::atomicAccess(lifter, ir::Space::Global, bytes, op), lanes,
                                        address, lifter.operand(0));
  if (memory::returnsOldValue(lifter))
    memory::writeAtomicResult(lifter, lifter.operand(0), bytes, select(lanes.lane(), old, 0));
}

/// Width, height, depth and the number of levels, of which the first three are those of the level asked for.
void describe(Lifter& lifter) {
  const Image image = readImage(lifter);
  memory::loadAccess(lifter, ir::Space::Global, 4); // It takes cache modifiers, though it reads no memory.
  const U32 level = Address(lifter, lifter.operandCount() - 2, image).soleLevel();
  const Bool multisampled = image.kind >= std::to_underlying(Kind::Multisampled);
  const U32 levels = select(multisampled, 1, image.lastLevel + 1 - image.firstLevel);
  const auto atLevel = [&](U32 size) { return max(size >> (image.firstLevel + level), 1); };
  const Bool lineArray = is(image.kind, Kind::LineArray);
  const std::array sizes{atLevel(image.width), select(lineArray, image.depth, atLevel(image.height)),
                         select(is(image.kind, Kind::Volume), atLevel(image.depth), select(lineArray, 1, image.depth))};
  const Dwords results = chosen(channelMask(lifter), [&](unsigned channel) {
    return select(image.bound, channel == 3 ? levels : select(level < levels, sizes[channel], 0), 0);
  });
  image.format.writeData(lifter.operand(0), results, false);
}

using enum ir::AtomicOp;

constexpr std::array imageAtomics = std::to_array<std::pair<std::string_view, ir::AtomicOp>>({
    {"swap", Swap},
    {"cmpswap", CompareSwap},
    {"add add_uint", Add},
    {"sub sub_uint", Subtract},
    {"smin min_int", MinSigned},
    {"umin min_uint", MinUnsigned},
    {"smax max_int", MaxSigned},
    {"umax max_uint", MaxUnsigned},
    {"and", And},
    {"or", Or},
    {"xor", Xor},
    {"inc inc_uint", Increment},
    {"dec dec_uint", Decrement},
    {"fcmpswap", FloatCompareSwap},
    {"add_flt", FloatAdd},
    {"fmin min_flt", FloatMin},
    {"fmax max_flt", FloatMax},
    {"pk_add_f16", PackedHalfAdd},
    {"pk_add_bf16", PackedBfloatAdd},
});

} // namespace

void addImageAccesses(Table& table) {
  for (const bool hasLevel : {false, true}) {
    const auto add = [&](std::string_view verb, std::string_view suffix, auto semantics, Data data) {
      table.add(fmt::format("image_{}{}{}", verb, hasLevel ? "_mip" : "", suffix),
                [=](Lifter& lifter) { semantics(lifter, hasLevel, data); });
    };
    add("load", "", load, Data::Converted);
    add("load", "_pck", load, Data::Packed);
    add("load", "_pck_sgn", load, Data::PackedSigned);
    add("store", "", store, Data::Converted);
    add("store", "_pck", store, Data::Packed);
  }
  for (const auto& [names, op] : imageAtomics)
    table.add(memory::prefixed("image_atomic_", names), [op](Lifter& lifter) { atomic(lifter, op); });
  table.add("image_get_resinfo", describe);
}

} // namespace drywave::lift::image
