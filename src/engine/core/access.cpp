// Loads and stores for a whole wave. Memory holds each lane's dwords together and registers hold each dword's lanes
// together, so a wide access is a small transposition.

#include "engine/core/host_vectors.h"
#include "engine/core/reach.h"
#include "engine/core/services.h"
#include "ir/atomic.h"

#include <atomic>
#include <cstring>

namespace drywave::engine {
namespace {

using Quad = Vector<uint32_t, 4>;

template <typename T>
[[gnu::always_inline]] inline T read(const uint8_t* memory) {
  T value;
  std::memcpy(&value, memory, sizeof value);
  return value;
}

template <typename T>
[[gnu::always_inline]] inline void write(uint8_t* memory, T value) {
  std::memcpy(memory, &value, sizeof value);
}

/// In one piece, as an atomic load needs.
[[gnu::always_inline]] inline uint64_t readPair(const uint8_t* memory) {
  using Pair [[gnu::aligned(1), gnu::may_alias]] = uint64_t;
  return *reinterpret_cast<const volatile Pair*>(memory);
}

/// Transposes the 4x4 dwords in each half of four strips.
[[gnu::always_inline]] inline std::array<Strip, 4> transposed(Strip a, Strip b, Strip c, Strip d) {
  const Strip ab0 = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13),
              ab1 = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15),
              cd0 = __builtin_shufflevector(c, d, 0, 8, 1, 9, 4, 12, 5, 13),
              cd1 = __builtin_shufflevector(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
  return {__builtin_shufflevector(ab0, cd0, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(ab0, cd0, 2, 3, 10, 11, 6, 7, 14, 15),
          __builtin_shufflevector(ab1, cd1, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(ab1, cd1, 2, 3, 10, 11, 6, 7, 14, 15)};
}

template <unsigned WaveSize>
class Transfer {
public:
  [[gnu::always_inline]] Transfer(const Wave& wave, const Reach<WaveSize>& reach) : wave_(wave), reach_(reach) {}

  [[gnu::always_inline]] void load(unsigned bytes, const Place* to) const {
    const uint8_t* from = reach_.origin;
    if (bytes < 4)
      return bytes == 1 ? gather<uint8_t>(from, *to) : gather<uint16_t>(from, *to);
    for (; reach_.dwordStride == 4 && bytes >= 16; bytes -= 16, from += 16, to += 4)
      gatherQuads(from, to);
    for (; reach_.dwordStride == 4 && bytes >= 8; bytes -= 8, from += 8, to += 2)
      gatherPairs(from, to);
    for (; bytes != 0; bytes -= 4, from += reach_.dwordStride)
      gather<uint32_t>(from, *to++);
  }

  [[gnu::always_inline]] void store(unsigned bytes, const Place* from) const {
    uint8_t* to = reach_.origin;
    if (bytes < 4)
      return bytes == 1 ? scatter<uint8_t>(*from, to) : scatter<uint16_t>(*from, to);
    for (; reach_.dwordStride == 4 && bytes >= 16; bytes -= 16, to += 16, from += 4)
      scatterQuads(from, to);
    for (; reach_.dwordStride == 4 && bytes >= 8; bytes -= 8, to += 8, from += 2)
      scatterPairs(from, to);
    for (; bytes != 0; bytes -= 4, to += reach_.dwordStride)
      scatter<uint32_t>(*from++, to);
  }

private:
  static constexpr unsigned strips = Reach<WaveSize>::strips;

  [[gnu::always_inline]] unsigned lanesOf(unsigned strip) const { return reach_.lanes >> strip * stripLanes & 0xff; }

  template <typename Element>
  [[gnu::always_inline]] void gather(const uint8_t* from, const Place& to) const {
    // Volatile keeps the compiler from assembling vectors, which is slower than storing each lane.
    volatile uint32_t* result = to.lanes(wave_);
    const uint32_t* at = reach_.offsetsOf(0);
    if (std::popcount(reach_.lanes) <= 4) {
      for (uint64_t rest = reach_.lanes; rest != 0; rest &= rest - 1)
        result[std::countr_zero(rest)] = read<Element>(from + at[std::countr_zero(rest)]);
      return;
    }
    unsigned strip = 0;
    for (; strip < strips && reach_.isConsecutive(strip, sizeof(Element)); ++strip)
      to.lanes<Strip>(wave_)[strip] =
          __builtin_convertvector(read<Vector<Element>>(from + at[strip * stripLanes]), Strip);
    for (size_t first = strip * stripLanes; first < WaveSize; first += stripLanes)
#pragma clang loop unroll(full)
      for (size_t lane = first; lane < first + stripLanes; ++lane)
        result[lane] = read<Element>(from + at[lane]);
  }

  [[gnu::always_inline]] void gatherPairs(const uint8_t* from, const Place* to) const {
    Strip *first = to[0].lanes<Strip>(wave_), *second = to[1].lanes<Strip>(wave_);
    for (unsigned strip = 0; strip < strips; ++strip) {
      Vector<uint64_t> pairs;
#pragma clang loop unroll(full)
      for (unsigned lane = 0; lane < stripLanes; ++lane)
        pairs[lane] = readPair(from + reach_.offsetsOf(strip)[lane]);
      const auto dwords = __builtin_bit_cast(Vector<uint32_t, 2 * stripLanes>, pairs);
      first[strip] = dwords.even;
      second[strip] = dwords.odd;
    }
  }

  [[gnu::always_inline]] void gatherQuads(const uint8_t* from, const Place* to) const {
    const std::array results{to[0].lanes<Strip>(wave_), to[1].lanes<Strip>(wave_), to[2].lanes<Strip>(wave_),
                             to[3].lanes<Strip>(wave_)};
    for (unsigned strip = 0; strip < strips; ++strip) {
      const uint32_t* at = reach_.offsetsOf(strip);
      std::array<Strip, 4> rows;
      for (unsigned row = 0; row < 4; ++row)
        rows[row] =
            __builtin_shufflevector(read<Quad>(from + at[row]), read<Quad>(from + at[row + 4]), 0, 1, 2, 3, 4, 5, 6, 7);
      rows = transposed(rows[0], rows[1], rows[2], rows[3]);
      for (unsigned dword = 0; dword < 4; ++dword)
        reinterpret_cast<Strip*>(results[dword])[strip] = rows[dword];
    }
  }

  [[gnu::always_inline]] Strip stripOf(const Place& data, unsigned strip) const {
    return data.varying() ? data.lanes<Strip>(wave_)[strip] : Strip(static_cast<uint32_t>(data.uniform(wave_)));
  }

  /// Writes `values[lane]` for each active lane of a strip. Where lanes collide, the last one wins.
  template <typename Element>
  [[gnu::always_inline]] void writeLanes(uint8_t* to, unsigned strip,
                                         const std::array<Element, stripLanes>& values) const {
    const uint32_t* at = reach_.offsetsOf(strip);
    if (lanesOf(strip) == 0xff)
#pragma clang loop unroll(full)
      for (unsigned lane = 0; lane < stripLanes; ++lane)
        write(to + at[lane], values[lane]);
    else
      for (unsigned rest = lanesOf(strip); rest != 0; rest &= rest - 1)
        write(to + at[std::countr_zero(rest)], values[std::countr_zero(rest)]);
  }

  template <typename Element>
  [[gnu::always_inline]] void scatter(const Place& from, uint8_t* to) const {
    for (unsigned strip = 0; strip < strips; ++strip) {
      if (lanesOf(strip) == 0)
        continue;
      const auto values = __builtin_convertvector(stripOf(from, strip), Vector<Element>);
      if (lanesOf(strip) == 0xff && reach_.isConsecutive(strip, sizeof(Element)))
        write(to + reach_.offsetsOf(strip)[0], values);
      else
        writeLanes(to, strip, __builtin_bit_cast(std::array<Element, stripLanes>, values));
    }
  }

  [[gnu::always_inline]] void scatterPairs(const Place* from, uint8_t* to) const {
    for (unsigned strip = 0; strip < strips; ++strip) {
      const auto pairs = __builtin_shufflevector(stripOf(from[0], strip), stripOf(from[1], strip), 0, 8, 1, 9, 2, 10, 3,
                                                 11, 4, 12, 5, 13, 6, 14, 7, 15);
      writeLanes(to, strip, __builtin_bit_cast(std::array<uint64_t, stripLanes>, pairs));
    }
  }

  [[gnu::always_inline]] void scatterQuads(const Place* from, uint8_t* to) const {
    for (unsigned strip = 0; strip < strips; ++strip) {
      const std::array rows = transposed(stripOf(from[0], strip), stripOf(from[1], strip), stripOf(from[2], strip),
                                         stripOf(from[3], strip));
      writeLanes<Quad>(
          to, strip, {rows[0].lo, rows[1].lo, rows[2].lo, rows[3].lo, rows[0].hi, rows[1].hi, rows[2].hi, rows[3].hi});
    }
  }

  const Wave& wave_;
  const Reach<WaveSize>& reach_;
};

template <unsigned WaveSize>
[[gnu::always_inline]] inline bool load(Wave& wave, const Call& call) {
  Reach<WaveSize> reach;
  if (!reach.find(wave, call))
    return loadByLane(wave, call);
  if (reach.lanes != 0)
    Transfer(wave, reach).load(call.node->as<ir::Access>().bytes, call.results.data());
  if (reach.beyond != 0)
    for (const Place& result : call.results)
      for (unsigned strip = 0; strip < reach.strips; ++strip)
        result.lanes<Flags>(wave)[strip] &= ~lanesIn(reach.beyond, strip);
  return true;
}

template <unsigned WaveSize>
[[gnu::always_inline]] inline bool store(Wave& wave, const Call& call) {
  const auto access = call.node->as<ir::Access>();
  Reach<WaveSize> reach;
  if (!reach.find(wave, call)) {
    if (!storeByLane(wave, call))
      return false;
  } else if (reach.lanes != 0) {
    Transfer(wave, reach).store(access.bytes, &call.operands[ir::AccessData]);
  }
  // The host may let a later load pass this store, which is the one reordering that a GPU's fences rule out and it does
  // not.
  if (access.scope > ir::Scope::Workgroup)
    std::atomic_thread_fence(std::memory_order_seq_cst);
  return true;
}

/// Counting is by far the commonest atomic.
template <unsigned WaveSize>
[[gnu::always_inline]] inline bool addDwords(Wave& wave, const Call& call) {
  Reach<WaveSize> reach;
  if (!reach.find(wave, call))
    return atomicByLane(wave, call);
  if (reach.lanes == 0)
    return true;
  Strip anyBits = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(reach.origin));
  for (unsigned strip = 0; strip < reach.strips; ++strip)
    anyBits |= reach.offsets[strip];
  if (bitsOf((anyBits & 3) != 0) != 0)
    return atomicByLane(wave, call);

  const bool inLds = call.node->as<ir::Access>().space == ir::Space::Lds;
  const Place data = call.operands[ir::AccessData];
  const uint32_t* addends = data.varying() ? data.lanes(wave) : nullptr;
  const auto commonAddend = static_cast<uint32_t>(data.at(wave, 0));
  uint32_t* old = call.results[0].lanes(wave);
  for (uint64_t rest = reach.lanes; rest != 0; rest &= rest - 1) {
    const unsigned lane = std::countr_zero(rest);
    auto& word = *reinterpret_cast<uint32_t*>(reach.origin + reach.offsetsOf(0)[lane]);
    const uint32_t addend = addends ? addends[lane] : commonAddend;
    old[lane] = inLds ? std::exchange(word, word + addend) : std::atomic_ref(word).fetch_add(addend);
  }
  return true;
}

bool loadUniform(Wave& wave, const Call& call) {
  const auto access = call.node->as<ir::Access>();
  const uint64_t address = call.operands[ir::AccessIndex].uniform(wave);
  const bool inLds = access.space == ir::Space::Lds;
  if (call.operands[ir::AccessMask].uniform(wave) == 0 || call.operands[ir::AccessRoom].uniform(wave) < access.bytes ||
      access.bytes < 4 ||
      !(inLds ? address + access.bytes <= wave.input(ir::Input::LdsBytes)
              : windowAround(wave, call, address).holds(address, access.bytes)))
    return loadByLane(wave, call);
  const uint8_t* memory = inLds ? wave.lds + address : reinterpret_cast<const uint8_t*>(address);
  const Place* result = call.results.data();
  unsigned bytes = access.bytes;
  for (; bytes >= 8; bytes -= 8, memory += 8, result += 2) {
    const uint64_t pair = readPair(memory);
    *result[0].lanes<uint64_t>(wave) = static_cast<uint32_t>(pair);
    *result[1].lanes<uint64_t>(wave) = pair >> 32;
  }
  if (bytes != 0)
    *result->lanes<uint64_t>(wave) = read<uint32_t>(memory);
  return true;
}

template <unsigned WaveSize>
Service serviceAtSize(const Call& call) {
  const auto access = call.node->as<ir::Access>();
  if (call.node->op == ir::Op::Load)
    return call.results[0].varying() ? fastest<load<WaveSize>>() : hasWholeAddress(call) ? loadUniform : loadByLane;
  if (call.node->op == ir::Op::Store)
    return fastest<store<WaveSize>>();
  return access.atomic == ir::AtomicOp::Add && access.bytes == 4 ? fastest<addDwords<WaveSize>>() : atomicByLane;
}

} // namespace

Service accessServiceFor(const Call& call) {
  return call.waveSize == 64 ? serviceAtSize<64>(call) : serviceAtSize<32>(call);
}

} // namespace drywave::engine
