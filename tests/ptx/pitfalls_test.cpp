// The expected values follow from PTX's specification and from IEEE 754.
#include "translated.h"

#include <bit>

namespace drywave::ptx {
namespace {

using testing::ElementsAre;
using Words = std::vector<uint32_t>;

constexpr uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }
constexpr uint32_t one = bitsOf(1);

class PtxPitfalls : public Translated {
protected:
  PtxPitfalls() : Translated("pitfalls.ptx") {}

  Words run(std::string_view kernel, unsigned threads, const Words& words) {
    uint32_t* data = gpu.upload(words);
    gpu.launch(kernel, {1}, {threads}, data);
    return {data, data + words.size()};
  }
};

TEST_P(PtxPitfalls, ShuffleDistanceOf33InARegisterIsOne) {
  Words words(65), expected{33};
  words[0] = 33;
  for (uint32_t thread = 0; thread < 64; ++thread)
    expected.push_back(thread % 32 == 31 ? thread : thread + 1);
  EXPECT_EQ(run("shuffleDown", 64, words), expected);
}

TEST_P(PtxPitfalls, TheSameAddRoundsItsOwnWayOnEachBranch) {
  const uint32_t tiny = bitsOf(0x1p-30F);
  EXPECT_THAT(run("addOnTwoBranches", 4, {one, tiny, 0, 0, 0, 0}), ElementsAre(one, tiny, one, one + 1, one, one + 1));
}

TEST_P(PtxPitfalls, OneThirdRoundsDownAndUp) {
  EXPECT_THAT(run("divideBothWays", 1, {one, bitsOf(3), 0, 0}),
              ElementsAre(0x3eaaaaaa, 0x3eaaaaab, 0x3eaaaaaa, 0x3eaaaaab));
}

TEST_P(PtxPitfalls, DivisionKeepsDenormalsBesideCodeThatFlushes) {
  EXPECT_THAT(run("divideBesideFlushing", 1, {600, bitsOf(3), 0, 0}), ElementsAre(0, 200, bitsOf(3), 0));
}

TEST_P(PtxPitfalls, AFunctionKeepsItsRoundingWhateverItsCallerUses) {
  EXPECT_THAT(run("callUnderTwoRoundings", 1, {one, bitsOf(0x1p-25F), bitsOf(0x3p-25F), 0}),
              ElementsAre(one + 1, one, one, one + 1));
}

TEST_P(PtxPitfalls, APredicatedExitEndsOnlyItsThread) {
  EXPECT_THAT(run("exitSomeThreads", 4, Words(4)), ElementsAre(3, 1, 2, 3));
}

TEST_P(PtxPitfalls, APointersAlignmentIsNotItsParameters) {
  uint32_t* data = gpu.upload(Words(1));
  const device::Launch launch = gpu.prepare("pointerAlignedToOne", {1}, {1}, uint8_t{200}, data);
  EXPECT_EQ(launch.kernel->arguments.at(1).offset, 8U);
  gpu.device.run(launch);
  EXPECT_EQ(*data, 200U);
}

TEST_P(PtxPitfalls, LduLoads) {
  EXPECT_THAT(run("loadUniform", 32, {0xfe00, 5, 0, 0}), ElementsAre(0xfe00, 5, 0xfe05, 0xfffffffe));
}

TEST_P(PtxPitfalls, ClzCountsAll64Bits) {
  EXPECT_THAT(run("leadingZeros", 4, {0, 0, 1, 0, ~0U, 1, 0, 0x80000000}), ElementsAre(64, 0, 63, 0, 31, 0, 0, 0));
}

TEST_P(PtxPitfalls, ConversionRoundsToEvenAndSaturates) {
  EXPECT_THAT(run("roundAndSaturate", 7,
                  {bitsOf(2.5), bitsOf(3.5), bitsOf(-1.75), bitsOf(3e9), bitsOf(-3e9), 0x7f800000, 0x7fc00000}),
              ElementsAre(2, 4, -2, 0x7fffffff, 0x80000000, 0x7fffffff, 0));
}

TEST_P(PtxPitfalls, ShiftsClampTheirDistance) {
  EXPECT_THAT(run("shiftFar", 1, {0x80000006, 33, 0, 0}), ElementsAre(0, 0, 0xffffffff, 33));
}

// 1 + 2^-11 + 2^-30 is nearest to the half after 1. Rounded to f32 first it is a tie, which goes down.
TEST_P(PtxPitfalls, AnFmaAndAConversionRoundTwice) {
  EXPECT_EQ(run("fmaThenNarrow", 1, {bitsOf(0x1p-15F), bitsOf(0x1p-15F), bitsOf(1 + 0x1p-11F), 0}).back(), 0x3c00U);
}

INSTANTIATE_TEST_SUITE_P(, PtxPitfalls, Translated::ways(), Translated::nameOf);

} // namespace
} // namespace drywave::ptx
