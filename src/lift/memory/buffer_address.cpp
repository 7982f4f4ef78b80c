// A buffer is described by four SGPRs: a base address, a stride, a number of records, and flags. An instruction picks a
// record by an index and a byte in it by an offset, and adds a scalar offset to the base.
//
//   - A raw buffer has no index, and its size is in bytes.
//   - A structured buffer lies record after record, and its size is in records.
//   - A swizzled buffer cuts its records into elements, and interleaves those of a group of neighbouring records. With
//     the lane number as the index, this is how scratch is laid out.
//
// The descriptor is data, so the formulas below cover all three. Compilers load its flags from constants, and then all
// but one case folds away. Bounds become the access's `room`, which checks each dword on its own.
#include "lift/memory/access.h"
#include "lift/memory/address.h"

namespace drywave::lift::memory {
namespace {

using target::Generation;

constexpr uint32_t unlimited = ~0U;

struct Coordinates {
  U32 index, vectorOffset, scalarOffset;
  uint32_t constantOffset;
  bool indexed;
};

Coordinates readCoordinates(Lifter& lifter) {
  const isa::Operand& registers = lifter.operand(lifter.operandCount() - 3);
  const bool indexed = lifter.flag("idxen");
  return {.index = indexed ? lifter.read(registers) : lifter.constant(0),
          .vectorOffset = lifter.flag("offen") ? lifter.read(registers, Reading::B32, indexed) : lifter.constant(0),
          .scalarOffset = lifter.read(lifter.operand(lifter.operandCount() - 1)),
          .constantOffset = static_cast<uint32_t>(lifter.modifier("offset", 0)),
          .indexed = indexed};
}

/// Times 1, 4, 8 or 32.
U32 scaled(U32 stride, U32 scale) { return stride << select(scale == 3, 5, scale + min(scale, 1)); }

/// The sizes are powers of two.
template <typename T>
T swizzledOffset(T index, T offset, T stride, T elementBytes, T groupRecords) {
  const T inGroup = index & (groupRecords - 1), inElement = offset & (elementBytes - 1);
  return ((index - inGroup) * stride) + ((offset - inElement) * groupRecords) + (inGroup * elementBytes) + inElement;
}

/// The descriptor of every generation before gfx1250.
struct Descriptor {
  U64 base;
  U32 stride, records, elementBytes, groupRecords, boundsMode;
  Bool swizzled, addsLane, bound;

  Descriptor(const Dwords& words, Generation generation, Formatted formatted)
      : base(pack(words[0], words[1] & 0xffff)), stride(field(words[1], 16, 14)), records(words[2]),
        groupRecords(8U << field(words[3], 21, 2)), boundsMode(field(words[3], 28, 2)), addsLane(bit(words[3], 23)) {
    const bool hasWideElements = generation >= Generation::Gfx11;
    swizzled = (words[1] >> (hasWideElements ? 30 : 31)) != 0;
    elementBytes = select<U32>(bit(words[1], 31) & hasWideElements, 16, 4);

    const U32 format = generation == Generation::Gfx9 ? field(words[3], 15, 4)
                                                      : field(words[3], 12, generation == Generation::Gfx10 ? 7 : 6);
    bound = addsLane | (format != 0);
    if (generation == Generation::Gfx9 && formatted == Formatted::No)
      stride = select(addsLane, stride | (format << 14), stride);
    if (generation == Generation::Gfx12)
      stride = scaled(stride, field(words[3], 18, 2));
  }
};

U32 roomOnGfx9(const Descriptor& buffer, const Coordinates& at, U32 rawRoom) {
  const U32 structuredRoom = select<U32>(at.index < buffer.records, unlimited, 0);
  return select((buffer.stride != 0) & at.indexed, structuredRoom, select(buffer.addsLane, unlimited, rawRoom));
}

U32 roomByMode(const Descriptor& buffer, U32 index, U32 offset, U32 rawRoom) {
  const Bool recordExists = index < buffer.records;
  const U32 inRecord = select(recordExists, remaining(buffer.stride, offset), 0);
  const U32 byMode[] = {inRecord, select<U32>(recordExists, unlimited, 0),
                        select<U32>(buffer.records != 0, unlimited, 0),
                        select(buffer.swizzled & (buffer.stride != 0), inRecord, rawRoom)};
  const U32 mode = buffer.boundsMode;
  return select(mode == 3, byMode[3], select(mode == 2, byMode[2], select(mode == 1, byMode[1], byMode[0])));
}

BufferPlace placeBeforeGfx1250(Lifter& lifter, const Dwords& words, const Coordinates& at, unsigned bytes,
                               Formatted formatted) {
  const Generation generation = lifter.target().generation;
  Descriptor buffer(words, generation, formatted);

  // Without an index, CDNA ignores the swizzle bit: HipKittens sets it on raw buffers. For RDNA nothing is known, so
  // that is refused. Either way a raw buffer has no lane-wise work for the bit, even when it is not a constant.
  const Bool hasIndex = buffer.addsLane | at.indexed;
  const Bool runs = !lifter.exec().empty() & buffer.bound;
  if (generation != Generation::Gfx9)
    lifter.stopIf(runs & buffer.swizzled & !hasIndex, unsupported("a swizzled buffer needs an index"));
  buffer.swizzled = buffer.swizzled & hasIndex;
  lifter.stopIf(runs & buffer.swizzled & (buffer.elementBytes < bytes),
                unsupported("the access is wider than the elements of its swizzled buffer"));

  const U32 index = at.index + select(buffer.addsLane, laneId(lifter.builder()), 0);
  const U32 offset = at.vectorOffset + at.constantOffset;
  const U32 inBuffer =
      select(buffer.swizzled, swizzledOffset(index, offset, buffer.stride, buffer.elementBytes, buffer.groupRecords),
             (index * buffer.stride) + offset);

  const U32 rawRoom = remaining(remaining(buffer.records, at.scalarOffset), offset);
  const U32 room =
      generation == Generation::Gfx9 ? roomOnGfx9(buffer, at, rawRoom) : roomByMode(buffer, index, offset, rawRoom);
  return {buffer.base + widen(at.scalarOffset) + widen(inBuffer), select(buffer.bound, room, 0)};
}

/// gfx1250 has longer addresses, and always counts the size in bytes.
ScalarBuffer extentOnGfx1250(const Dwords& words) {
  return {pack(words[0], field(words[1], 0, 25)), (pack(words[2], field(words[3], 0, 6)) << 7) | widen(words[1] >> 25)};
}

BufferPlace placeOnGfx1250(Lifter& lifter, const Dwords& words, const Coordinates& at) {
  constexpr uint64_t uncheckedSize = (uint64_t{1} << 45) - 1;
  const auto [base, size] = extentOnGfx1250(words);
  const U64 stride = widen(scaled(field(words[3], 12, 14), field(words[3], 26, 2))), index = widen(at.index);
  const Bool swizzled = bit(words[3], 28), checksStride = bit(words[3], 29);

  const U64 offset = widen(at.scalarOffset) + at.constantOffset + widen(at.vectorOffset);
  const U64 linear = (index * stride) + offset;
  const U64 interleaved = swizzledOffset(index, offset, stride, lifter.constant<U64>(16), lifter.constant<U64>(32));
  const U64 inBuffer = remaining(size, linear);
  const U32 room = asRoom(select(checksStride, min(inBuffer, remaining(stride, offset)), inBuffer));
  const Bool unchecked = (swizzled & (size != 0)) | (size == uncheckedSize);
  return {base + select(swizzled, interleaved, linear), select(unchecked, unlimited, room)};
}

} // namespace

BufferPlace bufferPlace(Lifter& lifter, unsigned bytes, Formatted formatted) {
  const Dwords words = lifter.readDwords(lifter.operand(lifter.operandCount() - 2));
  if (words.size() != 4)
    throw invalidInput("a buffer descriptor takes four registers");
  const Coordinates at = readCoordinates(lifter);
  if (lifter.target().generation == Generation::Gfx1250)
    return placeOnGfx1250(lifter, words, at);
  return placeBeforeGfx1250(lifter, words, at, bytes, formatted);
}

ScalarBuffer scalarBuffer(Lifter& lifter, const isa::Operand& descriptor) {
  const Dwords words = lifter.readDwords(descriptor);
  if (words.size() != 4)
    throw invalidInput("a buffer descriptor takes four registers");
  if (lifter.target().generation == Generation::Gfx1250)
    return extentOnGfx1250(words);
  return {pack(words[0], words[1] & 0xffff), widen(max(field(words[1], 16, 14), 1)) * widen(words[2])};
}

} // namespace drywave::lift::memory
