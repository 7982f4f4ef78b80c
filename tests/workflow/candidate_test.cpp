// What a build leaves in its folder, also when things go wrong.
#include "project.h"
#include "support/checksum.h"
#include "support/installation.h"

#include <csignal>
#include <thread>

namespace drywave::harness {
namespace {

std::string inQuotes(const std::string& text) { return "'" + text + "'"; }

TEST(Checksum, GivesThePublishedValues) {
  EXPECT_EQ(fnv1aOf(asBytes("abc")), "e71fa2190541574b");
  EXPECT_EQ(sha256Of(asBytes("abc")), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_F(Build, ACandidateDescribesItself) {
  writeRecipe("flags = ['-O2']\ncapabilities = ['fast.txt']\n[info]\nnumerics = 'exact'\nexperimental = true\n"
              "[axis.laneExchange]\nds = {}");
  const std::string candidate = onlyCandidate();
  EXPECT_EQ(list(candidate), "build-info.json fast.txt fill.hsaco fill.s fill.stderr.log fill.stdout.log");
  const auto hashOf = [&](const std::string& file) { return inQuotes(run({"sha256sum", file}).output.substr(0, 64)); };
  const std::pair<const char*, std::string> expected[] = {
      {"/formatVersion", "1"},
      {"/architecture", "'gfx1100'"},
      {"/laneExchange", "'ds'"},
      {"/experimental", "true"},
      {"/numerics", "'exact'"},
      {"/validation", "'pending'"},
      {"/flags", "['-nogpuinc','-nogpulib','-O2']"},
      {"/modules/0/name", "'fill'"},
      {"/modules/0/sha256", hashOf(candidate + "/fill.hsaco")},
      {"/sidecars/0/sha256", hashOf(candidate + "/fast.txt")},
      {"/sources/1", "{'name':'kernels/value.h','sha256':" + hashOf("kernels/value.h") + "}"},
      {"/commit", "null"},
  };
  for (const auto& [pointer, value] : expected)
    EXPECT_EQ(info(candidate, pointer), value) << pointer;
  EXPECT_TRUE(info(candidate, "/compilerVersion").contains("clang version"));
  EXPECT_TRUE(
      read(candidate + "/fast.txt").ends_with("\nfill " + fnv1aOf(asBytes(read(candidate + "/fill.hsaco"))) + "\n"));
  EXPECT_EQ(jsonAt("out/latest-build.json", ""), "{'formatVersion':1,'recipe':'../drywave.toml','candidates':[" +
                                                     inQuotes(candidate.substr(4)) + "],'failed':[]}");
}

TEST_F(Build, RecordsTheCommit) {
  writeRecipe();
  run({"git", "init"});
  run({"git", "add", "."});
  run({"git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "Begin"});
  const std::string commit = inQuotes(run({"git", "rev-parse", "HEAD"}).output.substr(0, 40));
  const std::string clean = onlyCandidate();
  EXPECT_EQ(info(clean, "/commit") + info(clean, "/uncommittedChanges"), commit + "false");
  write("kernels/value.h", "#define VALUE 8");
  EXPECT_EQ(info(onlyCandidate(), "/uncommittedChanges"), "true");
}

TEST_F(Build, EqualInputsAreUpToDateAndAnyChangeIsNew) {
  writeRecipe("include = ['near', 'far']");
  write("kernels/value.h", "#include <deep.h>");
  write("far/deep.h", "#define VALUE 1");
  const std::string first = onlyCandidate();
  write("report.json", build("--json").output);
  EXPECT_EQ(jsonAt("report.json", "/candidates/0/status"), "'up-to-date'");
  EXPECT_EQ(jsonAt("report.json", "/candidates/0/folder"), inQuotes(first));

  write("far/deep.h", "#define VALUE 2");
  EXPECT_EQ(storedBy(onlyCandidate()), 2);
  write("near/deep.h", "#define VALUE 3"); // No file that was read has changed, but this one now comes first.
  const std::string third = onlyCandidate();
  EXPECT_EQ(storedBy(third), 3);
  writeToolchain("other", "");
  EXPECT_NE(onlyCandidate("--toolchain other"), third);
  EXPECT_EQ(storedBy(first), 1);

  write("near/deep.h", "#define VALUE 3");
  EXPECT_EQ(onlyCandidate(), third);
  EXPECT_EQ(jsonAt("out/latest-build.json", "/candidates"), "[" + inQuotes(third.substr(4)) + "]");
}

TEST_F(Build, WatchesWhatAssemblyIncludes) {
  write("squares.s", ".include \"extra.inc\"\n" + readTextFile(projectFile("examples/squares.s")));
  write("extra.inc", "one = 1\n");
  write("drywave.toml", "build = { sources = ['*.s'], targets = ['gfx942'] }");
  const std::string first = onlyCandidate();
  write("extra.inc", "one = 2\n");
  EXPECT_NE(onlyCandidate(), first);
}

TEST_F(Build, BytesDependOnNeitherFolderNorTime) {
  for (const std::string folder : {"here", "and/over there"}) {
    write(folder + "/value.h", "#define WHERE __FILE__ __DATE__ __TIME__ __TIMESTAMP__\n#warning kept\n");
    write(folder + "/recipe/a.hip", R"(#include "../value.h"
      __attribute__((global)) void a(const char** p) { *p = WHERE; }
      __attribute__((global)) void b(volatile long* p) { long v[20]; for (long& x : v) x = *p; for (long x : v) *p = x; })");
    write(folder + "/recipe/drywave.toml",
          "build = { sources = ['a.hip'], targets = ['gfx942'], header-free = true, flags = ['-g'], max-vgprs = 32 }");
    setVariable("SOURCE_DATE_EPOCH", std::to_string(folder.size() * 1'000'000));
    const Outcome outcome = drywave({"build", path(folder + "/recipe"), "-o", folder + "/out"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_TRUE(outcome.errors.contains("warning: kept")) << outcome;
  }
  const Outcome difference = run({"diff", "-r", "here/out", "and/over there/out"});
  EXPECT_EQ(difference.status, 0) << difference;
}

TEST_F(Build, AFailureKeepsItsLogsAndSparesTheOthers) {
  writeRecipe("[axis.a]\ngood = {}\nbad = { defines = ['VALUE=nonsense'] }");
  const Outcome outcome = build();
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_TRUE(outcome.errors.contains("failed gfx1100-bad, logs in out/failed/gfx1100-bad")) << outcome;
  EXPECT_TRUE(outcome.output.starts_with("out/gfx1100-good-")) << outcome;
  EXPECT_EQ(list("out/failed/gfx1100-bad"), "failure.log fill.stderr.log fill.stdout.log");
  EXPECT_TRUE(read("out/failed/gfx1100-bad/fill.stderr.log").contains("undeclared identifier 'nonsense'"));
  EXPECT_EQ(jsonAt("out/latest-build.json", "/failed"), "['gfx1100-bad']");

  writeRecipe("[axis.a]\ngood = {}\nbad = {}");
  EXPECT_EQ(labels(), "gfx1100-good gfx1100-bad");
  EXPECT_FALSE(isFolder(path("out/failed")));

  write("kernels/value.h", "#include <missing.h>");
  expectFailure("", 1, "'missing.h' file not found");
}

TEST_F(Build, ADamagedCandidateIsNeitherTrustedNorOverwritten) {
  writeRecipe();
  const std::string candidate = onlyCandidate();
  write(candidate + "/fill.hsaco", "damaged");
  expectFailure("", 1, "fill.hsaco has changed since it was built");
  EXPECT_EQ(read(candidate + "/fill.hsaco"), "damaged");
}

TEST_F(Build, ASourceThatIsSavedDuringTheBuildFailsIt) {
  writeRecipe();
  writeToolchain("editor", R"(case " $* " in *" -S "*) echo "#define VALUE 8" > kernels/value.h; esac)");
  expectFailure("--toolchain editor", 1, "kernels/value.h changed during the build");
}

// A limit on the size of files lets a candidate's first file through and stops its second: by a signal that kills
// drywave, or, where that is ignored, by the failed write of a full disk. The compiler is spared the limit.
TEST_F(Build, AKillOrAFullDiskLeavesNoPartOfACandidate) {
  writeRecipe();
  writeToolchain("roomy", "ulimit -S -f unlimited");
  const auto buildWithLittleRoom = [&](const std::string& prelude) {
    return run({"bash", "-c", prelude + R"(; ulimit -c 0; ulimit -S -f 3; exec "$0" build -o out --toolchain roomy)",
                installation::program()});
  };
  EXPECT_EQ(buildWithLittleRoom(":").status, 128 + SIGXFSZ);
  EXPECT_EQ(list("out"), ".draft .lock");
  EXPECT_TRUE(has("out/.draft/build-info.json"));

  const Outcome full = buildWithLittleRoom("trap '' XFSZ");
  EXPECT_EQ(full.status, 1) << full;
  EXPECT_TRUE(full.errors.contains("File too large")) << full;
  EXPECT_FALSE(list("out").contains("gfx1100"));

  const std::string candidate = onlyCandidate();
  EXPECT_EQ(storedBy(candidate), 7);
  EXPECT_EQ(list("out"), ".lock " + candidate.substr(4) + " latest-build.json");
}

// Each compiler waits at its last step until the other has come that far, so both find the candidate missing.
constexpr std::string_view meetAtLastStep = R"sh(case " $* " in *" -S "*)
  touch "arrived.$$"
  for _ in $(seq 1200); do [ "$(ls arrived.* | wc -l)" -ge 2 ] && break; sleep 0.1; done
  [ "$(ls arrived.* | wc -l)" -ge 2 ] || exit 1
esac)sh";

TEST_F(Build, TwoBuildsAtOnceMakeOneCandidate) {
  writeRecipe();
  writeToolchain("waiting", meetAtLastStep);
  Outcome other;
  std::thread rival([&] { other = build("--toolchain waiting"); });
  const Outcome outcome = build("--toolchain waiting");
  rival.join();
  EXPECT_EQ(outcome.status + other.status, 0) << outcome << other;
  EXPECT_EQ(outcome.output, other.output);
  const std::string candidate = onlyCandidate("--toolchain waiting");
  EXPECT_EQ(list("out"), ".lock " + candidate.substr(4) + " latest-build.json");
}

TEST_F(Build, JobsRunSideBySideAndShowProgress) {
  writeRecipe("", "'gfx1100', 'gfx1201'");
  writeToolchain("waiting", meetAtLastStep);
  const Outcome outcome = build("--toolchain waiting -j 2");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.errors.starts_with("[1/2] built gfx1") && outcome.errors.contains("\n[2/2] built gfx1"))
      << outcome;
}

} // namespace
} // namespace drywave::harness
