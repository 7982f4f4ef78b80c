// The conformance set is only worth as much as its own checks.
#include "harness/errors.h"
#include "ptx_conformance/comparison.h"
#include "ptx_conformance/description.h"
#include "ptx_conformance/patterns.h"
#include "ptx_conformance/recording.h"
#include "ptx_conformance/values.h"
#include "support/file.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <set>

namespace drywave::conformance {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Form formOf(const std::string& text) { return readDescription(text, "test.forms", ".").back(); }

/// Whether a form that one thread runs accepts `computed`.
bool accepts(const std::string& text, float recorded, float computed) {
  const auto bytesOf = [](float number) { return std::bit_cast<std::array<uint8_t, 4>>(number); };
  return compare(formOf("launch 1 1\n" + text), bytesOf(recorded), bytesOf(computed), 1).wrong == 0;
}

float stepped(float number, int ulps) { return std::bit_cast<float>(std::bit_cast<int32_t>(number) + ulps); }

TEST(ConformanceSet, PatternsExpandToEveryCombination) {
  Patterns patterns;
  patterns.define("narrow wide = u16 & u32 | s32 & s64");
  EXPECT_THAT(patterns.expand("<a|b><|.x>"), ElementsAre("a", "a.x", "b", "b.x"));
  EXPECT_THAT(patterns.expand("<narrow> <wide>"), ElementsAre("u16 u32", "s32 s64"));
  EXPECT_THAT(patterns.expand("<x:narrow> <y:narrow> <x>"),
              ElementsAre("u16 u16 u16", "u16 s32 u16", "s32 u16 s32", "s32 s32 s32"));
  EXPECT_THAT(patterns.expand("<n=1|2|3> <~wide> <n>"), ElementsAre("1 u32 1", "2 s64 2", "3 u32 3"));
  EXPECT_THAT(patterns.expand("%r<4> 1 << 2 <= <<wide>|z>"),
              ElementsAre("%r<4> 1 << 2 <= u32", "%r<4> 1 << 2 <= s64", "%r<4> 1 << 2 <= z"));
}

TEST(ConformanceSet, MistakesNameTheirLine) {
  EXPECT_THAT(harness::errorFrom([] { formOf("\nadd.<none> $d, $a, $b;"); }),
              HasSubstr("test.forms:2: there is no list"));
  EXPECT_THAT(harness::errorFrom([] { formOf("add.u32 $t, $a, $b;"); }), HasSubstr("has no result"));
}

TEST(ConformanceSet, EdgesMeetInEveryPair) {
  const Form form = formOf("add.f32 $d, $a, $b;");
  const Operand &a = form.operands[1], &b = form.operands[2];
  std::set<std::pair<uint64_t, uint64_t>> pairs;
  for (size_t row = 0; row < a.count; ++row)
    pairs.emplace(a.type->element(valuesOf(a).bytes, row), b.type->element(valuesOf(b).bytes, row));
  const std::array<uint64_t, 7> edges{0, 0x8000'0000, 1, 0x807f'ffff, 0x7f7f'ffff, 0xff80'0000, 0x7fc0'0000};
  for (const uint64_t left : edges)
    for (const uint64_t right : edges)
      EXPECT_TRUE(pairs.contains({left, right})) << left << " and " << right;
}

TEST(ConformanceSet, ExactFormsAllowOnlyAnotherNan) {
  const std::string add = "add.f32 $d, $a, $b;";
  EXPECT_TRUE(accepts(add, NAN, -stepped(NAN, 5)));
  EXPECT_FALSE(accepts(add, NAN, INFINITY));
  EXPECT_FALSE(accepts(add, 0.0F, -0.0F));
  EXPECT_FALSE(accepts(add, 1, stepped(1, 1)));
  EXPECT_FALSE(accepts("mov.b32 $d, $a;", NAN, stepped(NAN, 1)));
}

TEST(ConformanceSet, BoundsAreMeasuredFromTheTrueValue) {
  const std::string third = "rcp.approx.f32 $d, $a/3; within 1 ulp of rcp";
  const float above = 1.0F / 3;
  EXPECT_TRUE(accepts(third, above, stepped(above, -1)));
  EXPECT_FALSE(accepts(third, above, stepped(above, 1)));
  EXPECT_FALSE(accepts("ex2.approx.f32 $d, $a/0; within 2 ulp of ex2", 1, stepped(1, 1)));
  EXPECT_FALSE(accepts("ex2.approx.ftz.f32 $d, $a/-130; within 2 ulp of ex2", 0, 0x1p-130F));

  const std::string sum = "add.f32 $d, $a, $b; within 2^-7 absolute";
  EXPECT_TRUE(accepts(sum, 1, 1 + 0x1p-7F));
  EXPECT_FALSE(accepts(sum, 1, 1 + 0x1p-6F));
  EXPECT_FALSE(accepts(sum, 1, NAN));
}

TEST(ConformanceSet, AMismatchNamesItsOperandsAndBothValues) {
  const Bytes recorded{7, 0}, computed{8, 0};
  EXPECT_THAT(compare(formOf("launch 1 1\nadd.u16 $d, $a/3, $b/4;"), recorded, computed, 1).examples,
              ElementsAre("thread 0: a = 0x0003, b = 0x0004, d = 0x0008, but the recording has 0x0007"));
}

TEST(ConformanceSet, ARecordingIsBoundToItsPtxAndInputs) {
  const TemporaryFolder folder;
  const std::string original = "add.u32 $d, $a, $b;";
  Recording written("gpu: none\n");
  written.add(formOf(original), {1, 2, 3});
  written.write(folder / "test.zst");

  const Recording recording = Recording::read(folder / "test.zst");
  EXPECT_THAT(recording.of(formOf("section any title\n" + original)), ElementsAre(1, 2, 3));
  for (const std::string& changed : {std::string("sub.u32 $d, $a, $b;"), std::string("add.u32 $d, $a, $b/random;"),
                                     "launch 8 128\n" + original, "prepare bar.sync 0;\n" + original})
    EXPECT_THAT(harness::errorFrom([&] { recording.of(formOf(changed)); }), HasSubstr("stale")) << changed;

  Bytes damaged = readFile(folder / "test.zst");
  damaged[damaged.size() / 2] ^= 1;
  writeFile(folder / "test.zst", damaged);
  EXPECT_THAT(harness::errorFrom([&] { Recording::read(folder / "test.zst"); }), HasSubstr("test.zst"));
}

} // namespace
} // namespace drywave::conformance
