// The validation record, the runs that are kept, and what a kill leaves.
#include "harness/kill.h"
#include "project.h"
#include "support/checksum.h"
#include "support/text.h"
#include "verify/verify.h"

#include <filesystem>
#include <set>

namespace drywave::harness {
namespace {

namespace fs = std::filesystem;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST_F(Variants, TheRecordSaysHowAndIsBoundToCodeCasesAndData) {
  const std::string label = "gfx942-plain", cases = blendCase("expect.result.file = 'expected.bin'");
  keepOnly(label);
  writeExpected("expected.bin");
  setCases(cases);
  EXPECT_EQ(standing(label), "pending: it has not been verified");
  verify(0, "out --numerics exact");
  EXPECT_EQ(standing(label), "passed");
  for (const auto& [pointer, value] : std::map<std::string, std::string>{
           {"/formatVersion", "1"},
           {"/engine", "'interp'"},
           {"/numerics", "'exact'"},
           {"/hardware", "false"},
           {"/emulated", "true"},
           {"/code/0/sha256", "'" + sha256Of(asBytes(read(folderOf(label) + "/blend.hsaco"))) + "'"},
           {"/data/0/sha256", "'" + sha256Of(asBytes(read("expected.bin"))) + "'"}})
    EXPECT_EQ(recordAt(label, pointer), value) << pointer;

  setCases("# Comments and layout are not the cases.\n\n" + cases);
  EXPECT_EQ(standing(label), "passed");
  setCases(cases + "expect.result.ulps = 1");
  EXPECT_THAT(standing(label), HasSubstr("changed: the cases of"));
  setCases("[verify]\ncheck = true\n" + cases);
  EXPECT_THAT(standing(label), HasSubstr("changed: the cases of"));
  setCases(cases);
  write("expected.bin", "other");
  EXPECT_EQ(standing(label), "changed: the data file expected.bin has changed");
  EXPECT_EQ(call("pack out -o a.tar.zst").status, 1);
  fs::remove(path("drywave.toml"));
  EXPECT_THAT(standing(label), HasSubstr("passed: its recipe is not here"));
}

TEST_F(Variants, APassCannotBeClaimedOrBorrowed) {
  keepOnly("gfx942-plain gfx942-other gfx942-flipped");
  const std::string good = folderOf("gfx942-other"), bad = folderOf("gfx942-flipped");
  write(bad + "/build-info.json", replaced(read(bad + "/build-info.json"), "pending", "passed"));
  EXPECT_THAT(standing("gfx942-flipped"), HasSubstr("pending: its build-info.json says that it passed, but"));
  verify(1);
  const std::string info = replaced(read(bad + "/build-info.json"), "failed", "passed");
  write(bad + "/build-info.json", info);
  EXPECT_THAT(standing("gfx942-flipped"), testing::StartsWith("failed: case small:"));

  const std::string record = read(good + "/validation.json");
  write(bad + "/build-info.json",
        replaced(info, sha256Of(asBytes(read(bad + "/validation.json"))), sha256Of(asBytes(record))));
  write(bad + "/validation.json", record);
  EXPECT_EQ(standing("gfx942-flipped"), "changed: its record is that of gfx942-other");
  write(good + "/validation.json", record + ' ');
  EXPECT_THAT(standing("gfx942-other"), testing::StartsWith("changed"));
}

TEST_F(Variants, AnEmulatedPassDoesNotClearAFailureOnHardware) {
  keepOnly("gfx942-plain gfx942-other");
  verify(0);
  const auto candidate = workflow::BuiltCandidate::read(path(folderOf("gfx942-other")));
  workflow::Validation record = workflow::standingOf(candidate).record.value();
  record.method.hardware = true;
  workflow::recordValidation(candidate, record);
  verify(0);
  EXPECT_EQ(recordAt("gfx942-other", "/hardware"), "true");

  record.verdict = workflow::Verdict::Failed;
  workflow::recordValidation(candidate, record);
  EXPECT_THAT(verify(1), HasSubstr("it failed on hardware, and nothing has changed since"));
  EXPECT_EQ(validations(), "gfx942-other:failed gfx942-plain:passed");
  setCases(blendCase("", 63));
  verify(0);
}

TEST_F(Variants, APortersCandidatesAreVerifiedAndKeepTheirKeys) {
  for (const std::string way : {"plain", "other", "flipped"}) {
    const std::string code = read(folderOf("gfx942-" + way) + "/blend.hsaco");
    std::string hash = sha256Of(asBytes(code));
    std::ranges::transform(hash, hash.begin(), toupper);
    write("theirs/" + way + "/blend.hsaco", code);
    write("theirs/" + way + "/build-info.json",
          fmt::format("\xef\xbb\xbf{{\r\n\"modules\": {{\"sha256\": \"{}\", \"name\": \"blend\"}},\r\n\"way\": \"{}\", "
                      "\"builtAt\": \"{}\", \"validation\": \"pending\", \"architecture\": \"gfx942\"\r\n}}\r\n",
                      hash, way, way.size()));
  }
  verify(1, "theirs");
  for (const std::string way : {"plain", "other", "flipped"}) {
    const std::string info = read("theirs/" + way + "/build-info.json");
    EXPECT_EQ(jsonAt(info, "/validation"), way == "flipped" ? "'failed'" : "'passed'");
    EXPECT_EQ(jsonAt(info, "/builtAt"), fmt::format("'{}'", way.size()));
  }
}

TEST_F(Variants, OnlyWhatHasChangedRunsAgain) {
  keepOnly("gfx942-plain gfx942-other");
  const std::string fromFile = replaced(replaced(blendCase(), "{ fill = 1 }", "'history.bin'"), "small", "second");
  writeExpected("history.bin");
  setCases(blendCase() + fromFile);
  EXPECT_THAT(verify(0), HasSubstr("4 runs, 0 from earlier"));
  const std::string record = read(folderOf("gfx942-plain") + "/validation.json");
  EXPECT_THAT(verify(0), HasSubstr("0 runs, 4 from earlier"));
  EXPECT_THAT(verify(0, "out --rerun -j 4"), HasSubstr("4 runs, 0 from earlier"));
  EXPECT_EQ(read(folderOf("gfx942-plain") + "/validation.json"), record);

  setCases(blendCase("expect.result.ulps = 1") + fromFile);
  EXPECT_THAT(verify(0), HasSubstr("0 runs"));
  write("history.bin", std::string(256, 'A'));
  EXPECT_THAT(verify(0), HasSubstr("2 runs, 2 from earlier"));
  EXPECT_THAT(verify(0, "out --numerics exact"), HasSubstr("4 runs"));

  for (const fs::path& file : fs::directory_iterator(path("out/.verify")))
    writeFile(file, file.extension() == ".json" ? "{\"end\": 1" : "");
  EXPECT_THAT(verify(0), HasSubstr("4 runs"));
}

TEST_F(Variants, ShardsShareTheRunsAndOnlyAWholeMergePasses) {
  keepOnly("gfx942-plain gfx942-other gfx942-clone gfx942-flipped gfx1100-plain");
  EXPECT_THAT(verify(0, "out --shard 1/3 --results a"), HasSubstr("2 runs"));
  EXPECT_THAT(verify(0, "out --shard 3/3 --results c"), HasSubstr("1 run,"));
  EXPECT_THAT(validations(), Not(testing::ContainsRegex("passed|failed")));
  EXPECT_THAT(verify(1, "out --merge --results a --results c"), HasSubstr("no shard has run it"));
  EXPECT_EQ(standing("gfx942-other"), "pending: it has not been verified");

  EXPECT_THAT(verify(0, "out --shard 2/3 --results b"), HasSubstr("2 runs"));
  const std::string merge = "out --merge --results a --results b --results c";
  EXPECT_THAT(verify(1, merge), HasSubstr("0 runs, 5 from earlier"));
  EXPECT_EQ(validations(),
            "gfx1100-plain:passed gfx942-clone:passed gfx942-flipped:failed gfx942-other:passed gfx942-plain:passed");
  setCases(blendCase("", 63));
  EXPECT_THAT(verify(87, merge), HasSubstr("0 runs, 0 from earlier"));
  for (const char* wrong : {"--shard 0/3", "--shard 4/3", "--shard 1", "--merge --shard 1/2", "--merge --results gone"})
    verify(2, std::string("out ") + wrong);
}

TEST_F(Variants, AKillAtAnyStepLeavesTheOldVerdictOrTheNewOne) {
  const std::string label = "gfx942-flipped";
  keepOnly(label);
  writeExpected("expected.bin");
  setCases(blendCase("expect.result = { file = 'expected.bin', ulps = 1 }"));
  verify(0);
  fs::remove_all(path("out/.verify"));
  fs::rename(path("out"), path("before"));
  setCases(blendCase("expect.result = { file = 'expected.bin' }"));

  const auto verifyHere = [&] { verify::verify({.paths = {path("out")}, .engine = "interp", .threads = 1}); };
  std::set<std::string> states;
  for (unsigned step = 0;; ++step) {
    fs::remove_all(path("out"));
    fs::copy(path("before"), path("out"), fs::copy_options::recursive);
    if (!killAtStep(step, verifyHere))
      break;
    const workflow::Standing now = workflow::standingOf(workflow::BuiltCandidate::read(path(folderOf(label))));
    ASSERT_TRUE(now.record) << step;
    states.insert(fmt::format("{} {}", validations(), nameOf(now.record->verdict)));
    verify(1);
    EXPECT_EQ(recordAt(label, "/verdict"), "'failed'") << step;
  }
  EXPECT_THAT(states, testing::ElementsAre("gfx942-flipped:failed failed", "gfx942-flipped:passed passed"));
}

} // namespace
} // namespace drywave::harness
