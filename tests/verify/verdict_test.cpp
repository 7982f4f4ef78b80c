// Ways in which a wrong candidate might pass, and must not.
#include "project.h"
#include "verify/contents.h"

#include <filesystem>

namespace drywave::harness {
namespace {

TEST_F(Variants, AOneBitFaultFailsThatVariantAloneAndCannotBePacked) {
  keepOnly("gfx942-plain gfx942-other gfx942-flipped");
  EXPECT_THAT(verify(1), HasSubstr(R"(
  case small: 'result' differs from gfx942-plain (gate: identical bytes)
    first     f32 element 37 [4, 5]
    expected  19 (0x41980000)
    found     19.000002 (0x41980001)
    count     1 of 64 elements
    worst     off by 1.90735e-06; at most 1 step
)"));
  EXPECT_EQ(validations(), "gfx942-flipped:failed gfx942-other:passed gfx942-plain:passed");
  EXPECT_EQ(call("pack -o a.tar.zst " + folderOf("gfx942-flipped")).status, 1);
  EXPECT_EQ(call("pack -o a.tar.zst out").status, 1);
  EXPECT_FALSE(has("a.tar.zst"));
  EXPECT_EQ(call("pack -o a.tar.zst " + folderOf("gfx942-other")).status, 0);

  setCases(blendCase("expect.result = { ulps = 1 }"));
  verify(0);
}

TEST_F(Variants, ARoundingDifferenceThatNeedsMoreThanTwentyFramesIsCaught) {
  // Each frame adds a bit to the numbers. The two formulas agree until those no longer fit a float.
  unsigned firstWrong = 0;
  for (std::vector<float> history(64);; ++firstWrong) {
    bool agree = true;
    for (unsigned i = 0; i < 64; ++i) {
      const auto now = static_cast<float>(verify::randomBits(5, firstWrong * 64 + i) >> 62);
      const float halves = history[i] * 0.5F + now * 0.5F;
      history[i] += (now - history[i]) * 0.5F;
      agree &= halves == history[i];
    }
    if (!agree)
      break;
  }
  ASSERT_GE(firstWrong, 20U);

  const auto overFrames = [](unsigned frames) {
    return fmt::format(R"([[case]]
name = "temporal"
kernel = "blend"
grid = [2]
block = [32]
args = [{{ in = {{ fill = 0 }}, name = "history", type = "f32", shape = [64] }},
        {{ in = {{ uniform = [0, 3], seed = 5, each-frame = true }}, type = "i32", shape = [64] }},
        {{ out = "result", type = "f32", shape = [64] }},
        {{ i32 = 64 }}]
frames = {}
feedback.history = "result"
)",
                       frames);
  };
  keepOnly("gfx942-plain gfx942-other gfx942-drifting");
  setCases(overFrames(20));
  verify(0);
  setCases(overFrames(32));
  EXPECT_THAT(verify(1), HasSubstr(fmt::format(" in frame {}\n    expected", firstWrong)));
  EXPECT_EQ(validations(), "gfx942-drifting:failed gfx942-other:passed gfx942-plain:passed");
}

TEST_F(Variants, AControlPassesOnlyWhenAnotherCandidateAgrees) {
  keepOnly("gfx942-plain gfx942-flipped");
  EXPECT_THAT(verify(1), HasSubstr("it is the reference of 'result', and no other candidate agrees with it"));
  EXPECT_EQ(validations(), "gfx942-flipped:failed gfx942-plain:pending");

  keepOnly("gfx942-plain");
  std::filesystem::copy(path(folderOf("gfx942-plain")), path("copy"));
  verify(87, "out copy --recipe drywave.toml");
  EXPECT_EQ(validations(), "gfx942-plain:pending");

  writeExpected("expected.bin");
  setCases(blendCase("expect.result = { file = 'expected.bin' }"));
  verify(0);
  EXPECT_EQ(validations(), "gfx942-plain:passed");
}

TEST_F(Variants, AnotherTargetSpeaksForAControlOnlyIfNeitherIsDisputed) {
  keepOnly("gfx942-plain gfx942-flipped gfx1100-plain");
  verify(1);
  EXPECT_EQ(validations(), "gfx1100-plain:pending gfx942-flipped:failed gfx942-plain:pending");
  keepOnly("gfx942-plain gfx1100-plain");
  verify(0);
  EXPECT_THAT(recordAt("gfx1100-plain", "/cases/0/evidence/0"), HasSubstr("gfx942-plain agrees"));
}

TEST_F(Variants, AgreementOfTheSameMachineCodeIsNotedOrRefused) {
  keepOnly("gfx942-plain gfx942-clone gfx942-other");
  setCases("[verify]\ndistinct-code = true\n" + blendCase());
  EXPECT_THAT(verify(0), Not(HasSubstr("same machine code")));
  keepOnly("gfx942-plain gfx942-clone");
  verify(87);
  EXPECT_EQ(validations(), "gfx942-clone:pending gfx942-plain:pending");
  setCases(blendCase());
  verify(0);
  EXPECT_THAT(recordAt("gfx942-clone", "/notes/0"), HasSubstr("only the same machine code agrees"));
}

TEST_F(Variants, AVariantNeedsItsControlAndFindsItBesideItself) {
  keepOnly("gfx942-plain gfx942-other");
  verify(0, folderOf("gfx942-other"));
  EXPECT_EQ(validations(), "gfx942-other:passed gfx942-plain:pending");
  keepOnly("gfx942-other");
  EXPECT_THAT(verify(87), HasSubstr("the control for gfx942 is not among the candidates"));
  EXPECT_EQ(validations(), "gfx942-other:pending");
}

TEST_F(Variants, AgreeingWithAReferenceThatFailsIsNoPass) {
  keepOnly("gfx942-plain gfx942-other");
  write("wrong.bin", std::string(256, 'x'));
  setCases(blendCase("expect.result = { file = 'wrong.bin', when.way = 'plain' }"));
  verify(1);
  EXPECT_EQ(validations(), "gfx942-other:pending gfx942-plain:failed");
}

TEST_F(Variants, TheReferenceMayBeAnotherTargetOrVariant) {
  keepOnly("gfx942-plain gfx942-flipped gfx1100-plain gfx1100-flipped");
  setCases(blendCase("expect.result = { target = 'gfx942' }"));
  verify(0);
  EXPECT_THAT(recordAt("gfx1100-flipped", "/cases/0/evidence/0"), HasSubstr("agrees with gfx942-flipped"));
  setCases(blendCase("expect.result = { target = 'gfx942', variant.way = 'flipped' }"));
  verify(1);
  EXPECT_EQ(validations(), "gfx1100-flipped:passed gfx1100-plain:failed gfx942-flipped:passed gfx942-plain:failed");
}

TEST_F(Variants, FaultsAndChangedInputsFail) {
  keepOnly("gfx942-plain gfx942-other gfx942-wild gfx942-scribbling");
  const std::string text = verify(86);
  EXPECT_THAT(text, HasSubstr("kernel blend: write of"));
  EXPECT_THAT(text, HasSubstr("a kernel changed 1 of the 64 elements of the input at drywave.toml:"));
  EXPECT_EQ(validations(), "gfx942-other:passed gfx942-plain:passed gfx942-scribbling:failed gfx942-wild:failed");
}

TEST_F(Variants, CheckFailsACandidateWhoseOutputIsRightByLuck) {
  keepOnly("gfx942-plain gfx942-other gfx942-lucky");
  verify(0);
  EXPECT_THAT(verify(86, "out --check"), HasSubstr("blend"));
  EXPECT_EQ(validations(), "gfx942-lucky:failed gfx942-other:passed gfx942-plain:passed");
  EXPECT_THAT(verify(1), HasSubstr("it failed with check, and nothing has changed since"));
  EXPECT_EQ(recordAt("gfx942-plain", "/checked"), "true");

  setCases("[verify]\ncheck = true\nsuppressions = 'known'\n" + blendCase());
  write("known", "init:blend\n");
  EXPECT_THAT(verify(87, "out " + throughHip()), HasSubstr("the recipe asks for check"));
  verify(0);
  verify(0, "out " + throughHip());
  write("known", "race:blend\n");
  verify(86);
}

TEST_F(Variants, WhatWasNotRunNeverPasses) {
  keepOnly("gfx942-plain gfx942-other gfx942-exotic gfx942-extra");
  const std::string text = verify(87);
  EXPECT_THAT(text, HasSubstr("no case runs the kernel forgotten of blend"));
  EXPECT_THAT(text, HasSubstr("blend has code that no case reached and that cannot be run"));
  const std::string expected = "gfx942-exotic:pending gfx942-extra:pending gfx942-other:passed gfx942-plain:passed";
  EXPECT_EQ(validations(), expected);
  setCases(blendCase("", 40));
  EXPECT_THAT(verify(87), HasSubstr("s_sendmsg"));
  EXPECT_EQ(validations(), expected);

  setCases("");
  EXPECT_THAT(verify(87), HasSubstr("the recipe has no [[case]]"));
  EXPECT_THAT(validations(), Not(HasSubstr("passed")));
  setCases(blendCase("targets = ['gfx11*']"));
  verify(87);
  setCases(blendCase());
  verify(0, folderOf("gfx942-other") + " --case small");
  EXPECT_THAT(validations(), Not(HasSubstr("passed")));
}

TEST_F(Variants, AgreementThatShowsNothingIsNoPass) {
  keepOnly("gfx942-plain gfx942-other");
  setCases(blendCase("", 0));
  EXPECT_THAT(verify(87), HasSubstr("no kernel changes any output"));
  setCases(blendCase("expect.result.absolute = 100"));
  EXPECT_THAT(verify(87), HasSubstr("is so wide that a kernel which never wrote 'result' would pass"));
  write("ones.bin", bytesOf(std::vector<float>(64, 1)));
  std::string idle = blendCase("expect.result = { file = 'ones.bin', absolute = 1 }", 0);
  setCases(idle.replace(idle.find("{ out"), 5, "{ inout"));
  EXPECT_THAT(verify(87), HasSubstr("never wrote 'result' would pass"));

  std::string nans = blendCase();
  setCases(nans.replace(nans.find("fill = 1"), 8, "fill = nan"));
  EXPECT_THAT(verify(87), HasSubstr("nothing but NaNs"));
  setCases(nans + "expect.result.no-nan = true");
  EXPECT_THAT(verify(1), HasSubstr("'result' breaks the gate no-nan"));
}

TEST_F(Variants, AnUnwrittenElementIsFoundEvenWhereZeroIsRight) {
  keepOnly("gfx942-plain gfx942-other gfx942-lazy");
  std::string endsInZero = blendCase();
  endsInZero.replace(endsInZero.find("fill = 1"), 8, "fill = -63");
  setCases(endsInZero);
  verify(0);
  setCases(endsInZero + "expect.result.all-written = true");
  EXPECT_THAT(verify(1), HasSubstr("breaks the gate all-written\n    first     f32 element 63 [7, 7]"));
  EXPECT_EQ(validations(), "gfx942-lazy:failed gfx942-other:passed gfx942-plain:passed");
}

TEST_F(Variants, ASampleIsComparedWithAFileOnlyIfItWritesWhatItShould) {
  keepOnly("gfx942-plain gfx942-lazy gfx942-flipped");
  writeExpected("expected.bin");
  setCases(blendCase("sample = [1]\nexpect.result = { file = 'expected.bin', written = 32 }"));
  const std::string text = verify(1);
  EXPECT_THAT(text, HasSubstr("31 elements of 'result' were written in frame 0, not 32"));
  EXPECT_THAT(text, HasSubstr("count     1 of 32 elements"));
  EXPECT_EQ(validations(), "gfx942-flipped:failed gfx942-lazy:failed gfx942-plain:passed");
  EXPECT_THAT(recordAt("gfx942-plain", "/notes/0"), HasSubstr("only 1 of the 2 workgroups"));
}

TEST_F(Variants, CodeThatIsNotWhatWasBuiltFails) {
  keepOnly("gfx942-plain gfx942-other gfx942-clone");
  verify(0);
  write(folderOf("gfx942-clone") + "/blend.hsaco", read(folderOf("gfx942-other") + "/blend.hsaco"));
  EXPECT_EQ(standing("gfx942-clone"), "changed: blend.hsaco has changed since it was built");
  verify(1);
  EXPECT_EQ(validations(), "gfx942-clone:failed gfx942-other:passed gfx942-plain:passed");
}

} // namespace
} // namespace drywave::harness
