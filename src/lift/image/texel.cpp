#include "lift/image/texel.h"

#include "lift/image/fields.h"
#include "lift/memory/access.h"

namespace drywave::lift::image {
namespace {

using numerics::TexelNumber;
using numerics::TexelNumbering;
using target::Generation;

// A format travels through the IR as a summary: a byte each for its layout, its number and its size.

uint64_t summarise(uint64_t numbering, uint64_t code, uint64_t /*unused*/, uint64_t /*unused*/) {
  const auto format = numerics::TexelFormat::fromCode(static_cast<TexelNumbering>(numbering), code);
  return format ? format->layout | static_cast<unsigned>(format->number) << 8 | format->bytes() << 16 : 0;
}

numerics::TexelFormat formatOf(uint64_t summary) {
  return {static_cast<uint8_t>(summary), static_cast<TexelNumber>(summary >> 8 & 0xff)};
}

std::array<uint32_t, 4> dwordsOf(uint64_t low, uint64_t high) {
  return std::bit_cast<std::array<uint32_t, 4>>(std::array{low, high});
}

uint64_t readSelected(uint64_t summary, uint64_t low, uint64_t high, uint64_t selector) {
  if (selector < 4)
    return selector == 1 ? formatOf(summary).one() : 0;
  return formatOf(summary).read(dwordsOf(low, high), selector % 4);
}

uint64_t writeHalfOfTexel(uint64_t summary, uint64_t low, uint64_t high, uint64_t half) {
  return std::bit_cast<std::array<uint64_t, 2>>(formatOf(summary).write(dwordsOf(low, high)))[half];
}

uint64_t narrowChannel(uint64_t summary, uint64_t channel, uint64_t /*unused*/, uint64_t /*unused*/) {
  return formatOf(summary).narrow(channel);
}

uint64_t widenChannel(uint64_t summary, uint64_t half, uint64_t /*unused*/, uint64_t /*unused*/) {
  return formatOf(summary).widen(half);
}

uint64_t wrapIndex(uint64_t index, uint64_t size, uint64_t mode, uint64_t /*unused*/) {
  return numerics::wrapCoordinate(static_cast<int32_t>(index), size, mode).value_or(~0U);
}

template <typename Result = U32>
Result call(ir::LaneFunction function, ir::Handle first, auto... rest) {
  return {{first.builder, first.builder->apply(function, Result::type, {first.value, rest.value...})}};
}

Bool isNumber(U32 summary, TexelNumber number) { return field(summary, 8, 8) == static_cast<unsigned>(number); }

/// An access has a fixed width, so a texel of unknown size takes one of three. The widest is cut short by its room.
void forEachWidth(Lifter& lifter, U32 bytes, Mask lanes, auto access) {
  for (const uint8_t width : {1, 2, 16}) {
    const Bool applies = width == 16 ? bytes >= 4 : bytes == width;
    if (!lifter.builder().region().isConstant(applies.value, 0))
      access(width, lanes.where(applies));
  }
}

} // namespace

TexelFormat::TexelFormat(Lifter& lifter, U32 code) : lifter_(&lifter) {
  const auto numbering = std::to_underlying(numberingOf(lifter.target().generation));
  const ir::Node& node = lifter.builder()[code.value];
  summary_ = node.op == ir::Op::Constant ? lifter.constant(summarise(numbering, node.immediate, 0, 0))
                                         : call({"texel_format", summarise}, lifter.constant(numbering), code);
}

U32 TexelFormat::bytes() const { return summary_ >> 16; }
Bool TexelFormat::isInteger() const {
  return isNumber(summary_, TexelNumber::Uint) | isNumber(summary_, TexelNumber::Sint);
}
Bool TexelFormat::isUnorm() const { return isNumber(summary_, TexelNumber::Unorm); }

Quad TexelFormat::load(ir::Access access, Mask lanes, U64 address) const {
  Quad texel;
  texel.fill(lifter_->constant(0));
  forEachWidth(*lifter_, bytes(), lanes, [&](uint8_t width, Mask active) {
    access.bytes = width;
    const Dwords loaded = lifter_->load(access, active, address, bytes());
    for (size_t i = 0; i < loaded.size(); ++i)
      texel[i] = select(active.lane(), loaded[i], texel[i]);
  });
  return texel;
}

void TexelFormat::store(ir::Access access, Mask lanes, U64 address, const Quad& texel) const {
  forEachWidth(*lifter_, bytes(), lanes, [&](uint8_t width, Mask active) {
    access.bytes = width;
    lifter_->store(access, active, address, texel, bytes());
  });
}

U32 TexelFormat::read(const Quad& texel, U32 selector) const {
  return call({"texel_read", readSelected}, summary_, pack(texel[0], texel[1]), pack(texel[2], texel[3]), selector);
}

Quad TexelFormat::write(const Quad& results, Swizzle swizzle) const {
  Quad channels;
  for (unsigned channel = 0; channel < 4; ++channel) {
    channels[channel] = lifter_->constant(0);
    for (unsigned result = 4; result-- != 0;)
      channels[channel] = select(swizzle[result] == 4 + channel, results[result], channels[channel]);
  }
  const auto half = [&](unsigned which) {
    return call<U64>({"texel_write", writeHalfOfTexel}, summary_, pack(channels[0], channels[1]),
                     pack(channels[2], channels[3]), lifter_->constant(which));
  };
  return {low(half(0)), high(half(0)), low(half(1)), high(half(1))};
}

U32 TexelFormat::narrow(U32 value) const { return call({"texel_narrow", narrowChannel}, summary_, value); }
U32 TexelFormat::widen(U32 half) const { return call({"texel_widen", widenChannel}, summary_, half); }

Dwords TexelFormat::readData(const isa::Operand& operand, unsigned count, bool d16) const {
  Dwords values;
  for (unsigned i = 0; i < count; ++i)
    values.push_back(d16 ? widen(lifter_->read(operand, Reading::B32, i / 2) >> (i % 2 * 16))
                         : lifter_->read(operand, Reading::B32, i));
  return values;
}

void TexelFormat::writeData(isa::Operand operand, std::span<const U32> values, bool d16) const {
  operand.dwords = 1;
  for (size_t i = 0; i < values.size(); i += d16 ? 2 : 1, ++operand.index) {
    if (!d16)
      lifter_->write(operand, values[i]);
    else if (i + 1 < values.size())
      lifter_->write(operand, narrow(values[i]) | (narrow(values[i + 1]) << 16));
    else
      memory::writeLoadedHalf(*lifter_, operand, false, narrow(values[i]));
  }
}

unsigned channelMask(Lifter& lifter) {
  const int64_t mask = lifter.modifier("dmask", 0);
  if (mask == 0)
    throw unsupported("an empty dmask is not implemented");
  return mask;
}

U32 missingChannel(Lifter& lifter, U32 first) {
  return lifter.target().generation >= Generation::Gfx12 ? first : lifter.constant(0);
}

U32 wrapped(I32 index, U32 size, U32 mode) { return call({"texel_wrap", wrapIndex}, index, size, mode); }

} // namespace drywave::lift::image
