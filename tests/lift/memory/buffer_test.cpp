// Buffer descriptors: where lanes go and what is out of range. Scalar loads and stores too.
#include "fixture.h"

namespace drywave::test {
namespace {

using target::Generation;

/// Where a lane's dword is, if it is in range.
using Layout = std::function<std::optional<size_t>(unsigned lane, unsigned dword)>;

std::optional<size_t> when(bool inRange, size_t place) { return inRange ? std::optional(place) : std::nullopt; }

/// Loads and stores `dwords` dwords through the descriptor in s[8:11], whose base is added here. In each lane, v0 holds
/// its number and v1 four times that.
void check(TestWave& wave, const std::string& address, unsigned dwords, const Layout& layout) {
  SCOPED_TRACE(fmt::format("{}: {}, flags {:#x}", wave.target().name, address, wave.s[11]));
  const std::span memory = noisyMemory(wave, 16384);
  const uint64_t flags = wave.s64(8);
  wave.setS64(8, flags | addressOf(memory));
  wave.setV(0, [](unsigned lane) { return lane; });
  wave.setV(1, [](unsigned lane) { return 4 * lane; });
  fillData(wave);
  const std::string suffix = dwords == 1 ? "" : fmt::format("x{}", dwords);

  wave.run(fmt::format("buffer_load_dword{} {}, {}", suffix, registers('v', 14, 4 * dwords), address));
  Bytes expected = copyOf(memory);
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
    for (unsigned dword = 0; isActive(wave, lane) && dword < dwords; ++dword) {
      const std::optional<size_t> place = layout(lane, dword);
      EXPECT_EQ(wave.v(14 + dword)[lane], place ? peek(memory, *place) : 0) << "lane " << lane << ", dword " << dword;
      // Stores may overlap, so each one stores what its place alone decides.
      wave.v(10 + dword)[lane] = noise(place.value_or(0));
      if (place)
        poke(expected, *place, noise(*place));
    }
  }
  wave.run(fmt::format("buffer_store_dword{} {}, {}", suffix, registers('v', 10, 4 * dwords), address));
  EXPECT_EQ(copyOf(memory), expected);
  wave.setS64(8, flags);
}

TEST(Buffer, RawBuffersCheckEachDword) {
  onMachinesWith("s_nop 0", [](TestWave& wave, const std::string& /*text*/) {
    for (const uint32_t scalarOffset : {0, 20, 400}) {
      describeRaw(wave, 0, 102);
      wave.s[4] = scalarOffset;
      check(wave, "v1, s[8:11], s4 offen offset:8", 4, [&](unsigned lane, unsigned dword) {
        const size_t place = scalarOffset + 8 + (4 * (lane + dword));
        return when(place + 4 <= 102, place);
      });
    }
    wave.s[4] = 16;
    check(wave, "off, s[8:11], s4 offset:80", 2, [](unsigned, unsigned dword) { return when(dword == 0, 96); });

    wave.s[8] = wave.s[9] = wave.s[10] = wave.s[11] = 0;
    check(wave, "v1, s[8:11], s4 offen", 1, [](unsigned, unsigned) { return std::nullopt; });
  });
}

TEST(Buffer, AnInvalidFormatUnbindsTheBuffer) {
  for (const char* target : {"gfx942", "gfx1030", "gfx1201"}) {
    TestWave wave(target);
    describeRaw(wave, 0, 1024);
    wave.s[11] &= ~0x7f000U;
    check(wave, "v1, s[8:11], s4 offen", 1, [](unsigned, unsigned) { return std::nullopt; });
  }
}

TEST(Buffer, LanesOutOfRangeNeverTouchMemory) {
  onMachinesWith("buffer_load_dword v1, v0, s[8:11], s4 offen\n buffer_atomic_add v2, v0, s[8:11], s4 offen $return",
                 [](TestWave& wave, const std::string& text) {
                   const std::span memory = noisyMemory(wave, 4);
                   const uint32_t old = peek(memory, 0);
                   describeRaw(wave, addressOf(memory), 0x7ffffffe);
                   wave.setV(0, [](unsigned lane) { return lane == 1 ? 0 : 0x80000000; });
                   wave.setV64(1, [](unsigned) { return 0x5'0000'0005; });
                   wave.run(text);
                   for (unsigned lane = 0; lane < wave.waveSize(); ++lane)
                     EXPECT_EQ(wave.v64(1, lane), lane == 1 ? old * 0x1'0000'0001 : 0);
                   EXPECT_EQ(peek(memory, 0), old + 5);
                 });
}

TEST(Buffer, StructuredOnGfx9) {
  TestWave wave("gfx90a");
  describeRaw(wave, uint64_t{40} << 48, 20);
  wave.s[4] = 100;
  check(wave, "v[0:1], s[8:11], s4 idxen offen", 2,
        [](unsigned lane, unsigned dword) { return when(lane < 20, 100 + (44 * lane) + (4 * dword)); });
  wave.s[4] = 0;
  check(wave, "v1, s[8:11], s4 offen", 1, [](unsigned lane, unsigned) { return when(lane < 5, 4 * lane); });
  wave.s[11] = 1 << 23;
  check(wave, "off, s[8:11], s4 offset:24", 1, [](unsigned lane, unsigned) { return 24 + (40 * lane); });
}

TEST(Buffer, BoundsModesOfRdna) {
  for (const char* target : {"gfx1030", "gfx1100", "gfx1201"}) {
    for (const unsigned mode : {0, 1, 2, 3}) {
      TestWave wave(target, mode % 2 == 0 ? 32 : 64);
      describeRaw(wave, uint64_t{40} << 48, 20);
      wave.s[11] = 0x4000 | (mode << 28);
      check(wave, "v[0:1], s[8:11], s4 idxen offen", 2, [&](unsigned lane, unsigned dword) {
        const unsigned end = 4 * (lane + dword + 1);
        const bool inRange[] = {lane < 20 && end <= 40, lane < 20, true, end <= 20};
        return when(inRange[mode], (44 * lane) + (4 * dword));
      });
    }
  }
  TestWave wave("gfx1201");
  for (const auto& [code, factor] : {std::pair{1, 4}, {2, 8}, {3, 32}}) {
    describeRaw(wave, uint64_t{3} << 48, 20);
    wave.s[11] = 0x1000'4000 | (code << 18);
    check(wave, "v0, s[8:11], s4 idxen", 1,
          [&](unsigned lane, unsigned) { return when(lane < 20, 3 * factor * lane); });
  }
}

size_t swizzled(size_t index, size_t offset, size_t stride, size_t element, size_t group) {
  return (index / group * group * stride) + (offset / element * element * group) + (index % group * element) +
         (offset % element);
}

TEST(Buffer, Swizzled) {
  for (const char* target : {"gfx908", "gfx1030", "gfx1100"}) {
    TestWave wave(target, 64);
    const Generation generation = wave.target().generation;
    const uint64_t dwordElements = uint64_t{1} << (generation == Generation::Gfx11 ? 62 : 63);
    const uint32_t unchecked = generation == Generation::Gfx9 ? 0 : 2 << 28;

    // Scratch: groups of 64, with the lane as the index.
    describeRaw(wave, dwordElements, ~0U);
    wave.s[11] = unchecked | (1 << 23) | (3 << 21), wave.s[4] = 512;
    check(wave, "off, s[8:11], s4 offset:12", 1, [](unsigned lane, unsigned) { return 512 + (3 * 256) + (4 * lane); });
    EXPECT_TRUE(stopsWith(wave, "buffer_load_dwordx2 v[2:3], off, s[8:11], s4", ErrorKind::Unsupported, "wider"));

    describeRaw(wave, dwordElements | (uint64_t{32} << 48), 50);
    wave.s[11] = (wave.s[11] & 0xfffffff) | (1 << 21), wave.s[4] = 0;
    check(wave, "v0, s[8:11], s4 idxen offset:20", 1,
          [](unsigned lane, unsigned) { return when(lane < 50, swizzled(lane, 20, 32, 4, 16)); });
    if (generation == Generation::Gfx9)
      check(wave, "v1, s[8:11], s4 offen", 4,
            [](unsigned lane, unsigned dword) { return when(lane + dword < 12, 4 * (lane + dword)); });
    else
      EXPECT_TRUE(stopsWith(wave, "buffer_load_dword v2, off, s[8:11], s4", ErrorKind::Unsupported, "index"));

    if (generation == Generation::Gfx11) {
      wave.s[9] |= 1U << 31;
      check(wave, "v0, s[8:11], s4 idxen offset:16", 4, [](unsigned lane, unsigned dword) {
        return when(lane < 50, swizzled(lane, 16 + (4 * dword), 32, 16, 16));
      });
    }
  }
}

TEST(Buffer, OnGfx1250) {
  TestWave wave("gfx1250");
  for (const uint32_t checksStride : {0, 1}) {
    describeRaw(wave, 0, 1000);
    wave.s[11] |= (10 << 12) | (1 << 26) | (checksStride << 29), wave.s[4] = 4;
    check(wave, "v[0:1], s[8:11], s4 idxen offen", 2, [&](unsigned lane, unsigned dword) {
      const size_t offset = 4 + (4 * (lane + dword)), place = (40 * lane) + offset;
      return when(place + 4 <= 1000 && (checksStride == 0 || offset + 4 <= 40), place);
    });
  }
  describeRaw(wave, 0, 1);
  wave.s[11] |= (48 << 12) | (1 << 28), wave.s[4] = 16;
  check(wave, "v0, s[8:11], s4 idxen offset:20", 2,
        [](unsigned lane, unsigned dword) { return swizzled(lane, 36 + (4 * dword), 48, 16, 32); });
}

TEST(ScalarMemory, Loads) {
  const std::pair<std::string, unsigned> shapes[] = {{"u8", 1},       {"i8", 1},       {"u16", 2},  {"i16", 2},
                                                     {"dword", 4},    {"dwordx2", 8},  {"b96", 12}, {"dwordx4", 16},
                                                     {"dwordx8", 32}, {"dwordx16", 64}};
  for (const auto& [name, bytes] : shapes) {
    for (const bool inBuffer : {false, true}) {
      onMachinesWith(fmt::format("s_{}load_{} {}, s[8:{}], s4 offset:16", inBuffer ? "buffer_" : "", name,
                                 registers('s', 16, bytes), inBuffer ? 11 : 9),
                     [&](TestWave& wave, const std::string& text) {
                       const std::span memory = noisyMemory(wave, 128);
                       poke(memory, 20, 0x80818283);
                       inBuffer ? describeRaw(wave, addressOf(memory), 48) : wave.setS64(8, addressOf(memory));
                       wave.s[4] = 7, wave.exec = 0;
                       wave.run(text);
                       const unsigned unit = std::min(bytes, 4U), start = 23 / unit * unit;
                       for (unsigned dword = 0; dword <= 16; ++dword) {
                         const bool loaded = 4 * dword < bytes && (!inBuffer || dword < 7);
                         const uint32_t sign = name[0] == 'i' && dword == 0 ? ~0U << (8 * bytes) : 0;
                         EXPECT_EQ(wave.s[16 + dword], loaded ? peek(memory, start + (4 * dword), unit) | sign : 0);
                       }
                     });
    }
  }
}

TEST(ScalarMemory, Offsets) {
  const std::pair<const char*, unsigned> cases[] = {{"s_load_dword s0, s[8:9], -8", 8},
                                                    {"s_load_dword s0, s[8:9], m0", 28},
                                                    {"s_load_b32 s0, s[8:9], m0 offset:4 scale_offset", 68}};
  for (const auto& [line, place] : cases) {
    onMachinesWith(line, [&](TestWave& wave, const std::string& text) {
      const std::span memory = noisyMemory(wave, 128);
      wave.setS64(8, addressOf(memory) + 17);
      wave.m0 = 12;
      wave.run(text);
      EXPECT_EQ(wave.s[0], peek(memory, place));
      wave.setS64(8, 4096);
      EXPECT_TRUE(stopsWith(wave, text, ErrorKind::KernelFault));
    });
  }
}

TEST(ScalarMemory, StoresOfGfx9) {
  for (const auto& [name, bytes] : {std::pair{"dword", 4U}, {"dwordx2", 8U}, {"dwordx4", 16U}}) {
    for (const std::string kind : {"", "buffer_", "scratch_"}) {
      TestWave wave("gfx942");
      const std::span memory = noisyMemory(wave, 512);
      Bytes expected = copyOf(memory);
      describeRaw(wave, addressOf(memory), 20);
      wave.m0 = 4, wave.exec = 0;
      for (unsigned dword = 0; dword < bytes / 4; ++dword) {
        wave.s[dword] = kind == "buffer_" && dword == 3 ? 0 : noise(dword);
        if (wave.s[dword] != 0)
          poke(expected, (kind == "scratch_" ? 260 : 8) + (4 * dword), noise(dword));
      }
      wave.run(fmt::format("s_{0}store_{1} {2}, s[8:{4}], m0 offset:4\n s_{0}load_{1} {3}, s[8:{4}], m0 offset:4", kind,
                           name, registers('s', 0, bytes), registers('s', 4, bytes), kind == "buffer_" ? 11 : 9));
      EXPECT_EQ(copyOf(memory), expected) << kind << name;
      EXPECT_TRUE(std::equal(&wave.s[0], &wave.s[4], &wave.s[4])) << kind << name;
    }
  }
}

} // namespace
} // namespace drywave::test
