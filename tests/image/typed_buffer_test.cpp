#include "texture.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

class TypedBuffers : public testing::TestWithParam<const char*> {
protected:
  /// A buffer of `records` elements, described in s[8:11]. Lane i picks element i.
  template <typename T>
  T* describe(Format format, uint32_t records, uint32_t swizzle = swizzleOf(4, 5, 6, 7)) {
    const uint64_t base = wave.allocate(records * sizeof(T));
    wave.setS64(8, base | uint64_t{sizeof(T)} << 48);
    wave.s[10] = records;
    const uint32_t code = format.codes[std::min<size_t>(std::to_underlying(generation), 2)];
    wave.s[11] = swizzle | (generation == Generation::Gfx9 ? code / 64 << 12 | code % 64 << 15 : code << 12);
    wave.setV(0, [](unsigned lane) { return lane; });
    return reinterpret_cast<T*>(base);
  }

  void run(std::string_view mnemonic, unsigned data, std::string_view format = "") {
    wave.run(fmt::format("{} {}, v0, s[8:11], s12 {} idxen", mnemonic, registers(16, data), format));
  }

  /// By name, so that LLVM supplies the code.
  std::string named(std::string_view layout, std::string_view number) const {
    return generation == Generation::Gfx9 ? fmt::format("format:[BUF_DATA_FORMAT_{},BUF_NUM_FORMAT_{}]", layout, number)
                                          : fmt::format("format:[BUF_FMT_{}_{}]", layout, number);
  }

  std::string d16(std::string_view start, std::string_view half, std::string_view channels) const {
    return generation >= Generation::Gfx11 ? fmt::format("{}_{}_format_{}", start, half, channels)
                                           : fmt::format("{}_format_{}_{}", start, half, channels);
  }

  TestWave wave{GetParam()};
  Generation generation = wave.target().generation;
};

using Quad = std::array<uint32_t, 4>;

Quad floats(float x, float y = 0, float z = 0, float w = 0) { return {bitsOf(x), bitsOf(y), bitsOf(z), bitsOf(w)}; }

TEST_P(TypedBuffers, ConvertsEachFormatBothWays) {
  struct Case {
    std::string_view layout, number;
    Quad memory, registers;
  };
  const std::vector<Case> cases{
      {"8", "UNORM", {0x33}, floats(0.2F)},
      {"8_8", "SNORM", {0x817f}, floats(1, -1)},
      {"8_8_8_8", "SSCALED", {0x807fff02}, floats(2, -1, 127, -128)},
      {"16", "FLOAT", {0xc100}, floats(-2.5F)},
      {"16_16", "USCALED", {0xffff0003}, floats(3, 65535)},
      {"16_16_16_16", "SINT", {0xffff0001, 0x80007fff}, {1, ~0U, 0x7fff, 0xffff8000}},
      {"32", "SINT", {0x80000000}, {0x80000000}},
      {"32_32", "UINT", {~0U, 2}, {~0U, 2}},
      {"32_32_32", "FLOAT", {1, 0x7f800001, 3}, {1, 0x7f800001, 3}},
      {"32_32_32_32", "UINT", {1, 2, 3, 4}, {1, 2, 3, 4}},
      {"2_10_10_10", "UINT", {1 | 2 << 10 | 1023 << 20 | 3U << 30}, {1, 2, 1023, 3}},
      {"10_10_10_2", "SINT", {2 | 5 << 2 | 1023 << 12 | 511 << 22}, {~1U, 5, ~0U, 511}},
      {"10_11_11", "FLOAT", {0x3c0 | 0x001 << 11 | 0x208U << 22}, floats(1, 0x1p-20F, 2.5F)},
      {"11_11_10", "FLOAT", {0x1e0 | 0x7bf << 10}, floats(1, 65024)},
  };
  Quad* element = describe<Quad>(r32Uint, 1);
  for (const auto& [layout, number, memory, values] : cases) {
    *element = memory;
    run("tbuffer_load_format_xyzw", 4, named(layout, number));
    EXPECT_EQ((Quad{wave.v(16)[0], wave.v(17)[0], wave.v(18)[0], wave.v(19)[0]}), values) << layout << number;
    *element = {};
    run("tbuffer_store_format_xyzw", 4, named(layout, number));
    EXPECT_EQ(*element, memory) << layout << number;
  }
}

TEST_P(TypedBuffers, EveryWidthMovesItsChannels) {
  const Quad stored = floats(1, 2, -0.5F, 4);
  const std::array<uint32_t, 2> halves{0x4000'3c00, 0x4400'b800};
  for (const std::string_view unit : {"buffer", "tbuffer"}) {
    const std::string format = unit == "buffer" ? "" : named("32_32_32_32", "FLOAT");
    for (unsigned count = 1; count <= 4; ++count) {
      const std::string_view channels = std::string_view("xyzw").substr(0, count);
      Quad kept = stored;
      std::fill(kept.begin() + count, kept.end(), generation == Generation::Gfx12 ? stored[0] : 0);
      Quad* element = describe<Quad>(rgba32Float, 1);

      *element = stored;
      run(fmt::format("{}_load_format_{}", unit, channels), count, format);
      EXPECT_EQ(wave.v(15 + count)[0], stored[count - 1]);
      run(fmt::format("{}_store_format_{}", unit, channels), count, format);
      EXPECT_EQ(*element, kept);

      *element = stored;
      const unsigned last = count - 1, shift = last % 2 * 16;
      run(d16(fmt::format("{}_load", unit), "d16", channels), last / 2 + 1, format);
      EXPECT_EQ(wave.v(16 + last / 2)[0] >> shift & 0xffff, halves[last / 2] >> shift & 0xffff);
      run(d16(fmt::format("{}_store", unit), "d16", channels), last / 2 + 1, format);
      EXPECT_EQ(*element, kept);
    }
  }
}

TEST_P(TypedBuffers, UsesTheHighHalf) {
  auto* element = describe<int8_t>(r8Sint, 1);
  *element = -3;
  run(d16("buffer_load", "d16_hi", "x"), 1);
  EXPECT_EQ(wave.v(16)[0], 0xfffd0000);
  *element = 0;
  run(d16("buffer_store", "d16_hi", "x"), 1);
  EXPECT_EQ(*element, -3);
}

TEST_P(TypedBuffers, OutOfRangeKeepsOnlyTheSwizzlesOnes) {
  auto* elements = describe<uint16_t>(r16Unorm, 2, swizzleOf(4, 0, 0, 1));
  elements[1] = 0xffff;
  run("buffer_load_format_xyzw", 4);
  EXPECT_EQ(floatOf(wave.v(16)[1]), 1);
  EXPECT_EQ(floatOf(wave.v(16)[2]), 0);
  EXPECT_EQ(floatOf(wave.v(19)[2]), 1);
}

INSTANTIATE_TEST_SUITE_P(Families, TypedBuffers, testing::Values("gfx908", "gfx942", "gfx1030", "gfx1100", "gfx1201"),
                         [](const auto& info) { return std::string(info.param); });

} // namespace
} // namespace drywave::test
