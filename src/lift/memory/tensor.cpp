// gfx1250's tensor copies, which move a tile of up to five dimensions between memory and LDS.
//
// The tile's shape is data, in a descriptor of up to twenty SGPRs, so a copy needs a loop. The instruction is its own
// loop: each turn moves one unit in every lane, counts itself in the Progress register, and branches back until the
// tile is done. Units are numbered as they lie in LDS, and dividing a number by the tile's sizes gives its coordinates.
#include "ir/atomic.h"
#include "lift/memory/access.h"
#include "lift/memory/memory.h"

namespace drywave::lift::memory {
namespace {

/// The descriptor's four groups of registers, as one string of bits.
class Fields {
public:
  explicit Fields(Lifter& lifter) {
    for (unsigned group = 0; group < 4; ++group) {
      const bool given = group < lifter.operandCount() && lifter.operand(group).kind != isa::Operand::Kind::Special;
      for (unsigned dword = 0; dword < (group == 1 ? 8 : 4); ++dword)
        words_.push_back(given ? lifter.read(lifter.operand(group), Reading::B32, dword) : lifter.constant(0));
    }
    words_.push_back(lifter.constant(0));
  }

  U32 get(unsigned group, unsigned first, unsigned width) const {
    constexpr unsigned starts[] = {0, 4, 12, 16};
    const unsigned word = starts[group] + (first / 32);
    return field(low(pack(words_[word], words_[word + 1]) >> (first % 32)), 0, width);
  }
  U64 getLong(unsigned group, unsigned first, unsigned width) const {
    return pack(get(group, first, 32), get(group, first + 32, width - 32));
  }
  Bool flag(unsigned group, unsigned position) const { return get(group, position, 1) != 0; }

private:
  Dwords words_;
};

/// A dimension above the first. Strides count elements.
struct Dimension {
  U32 tile, tensor;
  U64 stride;
};

struct Tile {
  U32 elementShift, rowBytes;
  U64 tensorRowBytes;
  std::array<Dimension, 4> dimensions;
  Bool gathers;  ///< The rows are those of a list, in place of the last two groups.
  Bool iterates; ///< The fourth dimension has a stride in LDS too, and no bound.

  explicit Tile(const Fields& fields)
      : elementShift(fields.get(1, 16, 2)), rowBytes(fields.get(1, 112, 16) << elementShift),
        tensorRowBytes(widen(fields.get(1, 48, 32)) << elementShift), gathers(fields.flag(0, 31)),
        iterates(fields.flag(1, 19) & !gathers) {
    const auto unlessGathering = [&](U32 size) { return select(gathers, 0, size); };
    const U32 fourth = fields.get(2, 112, 16);
    dimensions = {
        {{fields.get(1, 128, 16), fields.get(1, 80, 32), fields.getLong(1, 160, 48)},
         {unlessGathering(fields.get(1, 144, 16)), fields.get(2, 0, 32), fields.getLong(1, 208, 48)},
         {unlessGathering(select(iterates, fourth + 1, fourth)), select(iterates, ~0U, fields.get(2, 32, 32)),
          fields.getLong(2, 64, 48)},
         {select(gathers | iterates, 0, fields.get(3, 80, 16)), fields.get(3, 48, 32), fields.getLong(3, 0, 48)}}};
  }
};

/// A double holds both operands and enough of the quotient.
U32 quotient(U32 a, U32 b) {
  ir::ModeScope mode(*a.builder);
  mode.round(ir::Rounding::NearestEven);
  return toU32(convert<F64>(a) / convert<F64>(b));
}

U32 listedRow(const Fields& fields, U32 position) {
  const Bool wide = fields.flag(0, 30);
  const U32 wanted = select(wide, position, position >> 1);
  U32 word = fields.get(2, 0, 32);
  for (unsigned index = 1; index < 8; ++index)
    word = select(wanted == index, fields.get(2 + (index / 4), 32 * (index % 4), 32), word);
  return select(wide, word, (word >> (position << 4)) & 0xffff);
}

struct Place {
  U64 global;
  U32 ldsOffset;
  Bool inTile, inTensor;
};

/// Where byte number `position` of the tile is.
Place locate(const Fields& fields, const Tile& tile, U32 position) {
  U32 rest = quotient(position, tile.rowBytes);
  const U32 column = position - (rest * tile.rowBytes);
  Place place{.global = fields.getLong(0, 64, 57) + widen(column),
              .ldsOffset = position,
              .inTensor = widen(column) < tile.tensorRowBytes};
  U32 bytesBelow = tile.rowBytes;
  for (unsigned level = 0; const Dimension& dimension : tile.dimensions) {
    // A size of zero says that the dimension is not used.
    const U32 size = max(dimension.tile, 1), above = quotient(rest, size);
    U32 coordinate = rest - (above * size);
    if (level == 0)
      coordinate = select(tile.gathers, listedRow(fields, coordinate), coordinate);
    if (level++ == 2) {
      const U32 ldsStride = select(tile.iterates, fields.get(2, 32, 32) << tile.elementShift, bytesBelow);
      place.ldsOffset = place.ldsOffset + (coordinate * (ldsStride - bytesBelow));
    }
    place.global = place.global + ((widen(coordinate) * dimension.stride) << tile.elementShift);
    place.inTensor = place.inTensor & ((dimension.tile == 0) | (coordinate < dimension.tensor));
    bytesBelow = bytesBelow * size;
    rest = above;
  }
  const Bool isEmpty =
      (fields.get(0, 0, 2) == 0) | (tile.rowBytes == 0) | (tile.gathers & (tile.dimensions[0].tile == 0));
  place.inTile = (rest == 0) & !isEmpty;
  return place;
}

/// A load may leave a gap in LDS after every so many bytes.
U32 padded(const Fields& fields, U32 offset) {
  const U32 gaps = offset >> (fields.get(1, 22, 3) + 3);
  return offset + select(fields.flag(1, 20), gaps * (fields.get(1, 25, 7) + 1) * 4, 0);
}

void copy(Lifter& lifter, bool toLds) {
  ir::Builder& builder = lifter.builder();
  const Fields fields(lifter);
  const Tile tile(fields);
  const Bool movesDwords = ((tile.rowBytes | low(tile.tensorRowBytes)) & 3) == 0;
  constexpr uint64_t progress = immediateOf(ir::Register{.number = ir::Register::Progress});
  const U32 turn = ir::make<U32>(&builder, ir::Op::GetRegister, {}, progress);
  const U32 unit = (turn * lifter.waveSize()) + laneId(builder);
  const Place place = locate(fields, tile, select(movesDwords, unit * 4, unit));
  const U32 lds = fields.get(0, 32, 32) + (toLds ? padded(fields, place.ldsOffset) : place.ldsOffset);
  const U32 room = select<U32>(place.inTensor, ~0U, 0);

  for (const unsigned bytes : {4, 1}) {
    const Mask lanes = Mask::all(builder).where(place.inTile & (movesDwords ^ (bytes == 1)));
    ir::Access global = (toLds ? loadAccess : storeAccess)(lifter, ir::Space::Global, bytes);
    global.counter = ir::Counter::Tensor;
    const ir::Access local = ldsAccess(bytes, ir::Counter::Tensor);
    if (toLds)
      lifter.store(local, lanes, lds, lifter.load(global, lanes, place.global, room));
    else
      lifter.store(global, lanes, place.global, lifter.load(local, lanes, lds), room);
  }

  const Bool done = !Mask::all(builder).where(!place.inTile).empty();
  ir::Access arrival = ldsAccess(8, ir::Counter::Tensor);
  arrival.atomic = ir::AtomicOp::BarrierArrive;
  const Bool arrives = done & fields.flag(1, 18) & (fields.get(0, 0, 2) != 0);
  lifter.atomic(arrival, Mask::fromBits(select<U64>(arrives, 1, 0)), fields.get(1, 32, 16) << 3,
                lifter.constant<U64>(1));
  builder.add(ir::Op::SetRegister, ir::Type::None, {select(done, 0, turn + 1).value}, progress);
  lifter.branch(!done, lifter.instruction().address);
}

} // namespace

void addTensor(Table& table) {
  table.add("tensor_load_to_lds", [](Lifter& lifter) { copy(lifter, true); });
  table.add("tensor_store_from_lds", [](Lifter& lifter) { copy(lifter, false); });
}

} // namespace drywave::lift::memory
