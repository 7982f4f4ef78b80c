// `instrument`, and `run --translate`, as a user meets them.
#include "harness/workspace.h"
#include "instrument/subject.h"
#include "support/installation.h"
#include "toolchain/compile.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace drywave::test {
namespace {

using harness::Outcome;
using testing::HasSubstr;

class Commands : public testing::Test {
protected:
  void writeKernel(const std::string& name, std::string_view target) const {
    Subject subject(target);
    subject.compile("PLAIN");
    workspace.write(name, subject.code().bytes());
  }

  static std::string programForGfx90a() {
    return toolchain::compileCached(
               toolchain::Toolchain::find(),
               {.sources = {checkoutFile("tests/instrument/program.hip"), checkoutFile("tests/instrument/unused.hip")},
                .targets = {target::TargetId::parse("gfx90a")},
                .emit = toolchain::Emit::Executable,
                .optimisation = "1"})
        .path;
  }

  Outcome launch(const std::string& file) const {
    return workspace.drywave(
        {"launch", file, "--grid", "2", "--block", "96", "--arg", "out:out.bin:768", "--arg", "u32:3", "--json"});
  }

  std::map<std::string, std::filesystem::file_time_type> translations() const {
    std::map<std::string, std::filesystem::file_time_type> files;
    for (const auto& entry : std::filesystem::directory_iterator(workspace.path("cache/translations")))
      files[entry.path()] = entry.last_write_time();
    return files;
  }

  harness::Workspace workspace;
};

TEST_F(Commands, LaunchPrintsTheCounts) {
  writeKernel("plain.hsaco", "gfx942");
  const Outcome made = workspace.drywave(
      {"instrument", "plain.hsaco", "--probe", "count", "--at", "entry,global_store*", "-o", "counted.hsaco"});
  ASSERT_EQ(made.status, 0) << made;
  const Outcome outcome = launch("counted.hsaco");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("probe count at 2 sites: 2 reached, 8 times by a wave, 384 by a lane"));
  EXPECT_THAT(outcome.errors, testing::ContainsRegex("4 +192  global_store_dword .*kernels.hip:[0-9]+"));
  EXPECT_THAT(outcome.output, HasSubstr("\"lanes\": 192"));
}

TEST_F(Commands, AProbeIsASourceOrACodeObject) {
  writeKernel("plain.hsaco", "gfx942");
  workspace.write("probe.hip", "__attribute__((device)) unsigned hits[2];\n"
                               "__attribute__((device, used)) void hit(unsigned site) {\n"
                               "  __atomic_fetch_add(&hits[site], site + 1, __ATOMIC_RELAXED);\n}\n");
  ASSERT_EQ(
      workspace
          .drywave({"compile", "probe.hip", "--arch", "gfx942", "-o", "probe.hsaco", "--", "-nogpuinc", "-nogpulib"})
          .status,
      0);
  for (const char* probe : {"probe.hip", "probe.hsaco"}) {
    const Outcome made =
        workspace.drywave({"instrument", "plain.hsaco", "--probe", probe, "--function", "hit", "--word-bytes", "4",
                           "--at", "entry,exit", "-o", "probed.hsaco", "--", "-nogpuinc", "-nogpulib"});
    ASSERT_EQ(made.status, 0) << made;
    EXPECT_THAT(launch("probed.hsaco").errors, HasSubstr("hits = 192 384\n"));
  }
}

TEST_F(Commands, RunPrintsTheResultsOfUnloadedModulesToo) {
  writeKernel("plain.hsaco", "gfx90a");
  workspace.drywave({"instrument", "plain.hsaco", "--probe", "memtrace", "--at", "global_*", "-o", "traced.hsaco"});
  const Outcome outcome = workspace.drywave(
      {"run", "--arch", "gfx90a", "--report", "report.json", "--", programForGfx90a(), "traced.hsaco"});
  EXPECT_EQ(outcome.output, "50\n100\n") << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("probe memtrace at 2 sites: 128 times by a lane, 128 recorded"));
  EXPECT_THAT(workspace.read("report.json"), HasSubstr("\"accesses\": 128"));
}

TEST_F(Commands, MistakesAndRefusalsWriteNoFile) {
  writeKernel("plain.hsaco", "gfx942");
  Subject fixed("gfx942");
  fixed.assemble("s_getpc_b64 s[8:9]\ns_endpgm");
  workspace.write("fixed.hsaco", fixed.code().bytes());
  workspace.drywave({"instrument", "plain.hsaco", "--probe", "nop", "--at", "all", "-o", "probed.hsaco"});
  const std::tuple<std::string, std::string, std::string, int, std::string> cases[] = {
      {"plain.hsaco", "cuont", "all", 2, "no file, nor one of"},
      {"plain.hsaco", "count", "blocks", 2, "no instruction is at 'blocks'"},
      {"plain.hsaco", "plain.hsaco", "all", 2, "has no device function"},
      {"probed.hsaco", "count", "all", 2, "has probes already"},
      {"fixed.hsaco", "count", "all", 87, "`s_getpc_b64 s[8:9]`"},
  };
  for (const auto& [file, probe, place, status, message] : cases) {
    const Outcome outcome = workspace.drywave({"instrument", file, "--probe", probe, "--at", place, "-o", "new.hsaco"});
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr(message));
    EXPECT_FALSE(workspace.has("new.hsaco"));
  }
}

TEST_F(Commands, OnlyWhatIsUsedIsTranslatedAndOnlyOnce) {
  const std::string program = programForGfx90a();
  workspace.setVariable("DRYWAVE_CACHE_DIR", workspace.path("cache"));
  writeKernel("older.hsaco", "gfx90a");
  writeKernel("newer.hsaco", "gfx950");
  writeKernel("fitting.hsaco", "gfx942");
  const std::vector<std::string> command{"run",         "--translate", "--",           program,
                                         "older.hsaco", "newer.hsaco", "fitting.hsaco"};
  const Outcome outcome = workspace.drywave(command);
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.output, "50\n100\n150\n200\n");
  const auto first = translations();
  EXPECT_EQ(first.size(), 3U);
  EXPECT_EQ(workspace.drywave(command).output, outcome.output);
  EXPECT_EQ(translations(), first);

  // A damaged entry is made again.
  writeFile(first.begin()->first, "damaged");
  EXPECT_EQ(workspace.drywave(command).output, outcome.output);
}

TEST_F(Commands, TheTranslatingLibraryNeedsNoLauncher) {
  const std::string program = programForGfx90a();
  workspace.setVariable("LD_LIBRARY_PATH", installation::libraryFolder());
  EXPECT_EQ(workspace.run({program}).status, 1);
  workspace.setVariable("LD_PRELOAD", "libdrywave-translate.so");
  EXPECT_EQ(workspace.run({program}).output, "50\n");
}

TEST_F(Commands, WhatCannotBeTranslatedAtLoadTimeIsUnsupported) {
  Subject fixed("gfx950");
  fixed.assemble("s_getpc_b64 s[8:9]\ns_endpgm");
  workspace.write("fixed.hsaco", fixed.code().bytes());
  const Outcome outcome = workspace.drywave({"run", "--translate", "--", programForGfx90a(), "fixed.hsaco"});
  EXPECT_EQ(outcome.status, 87) << outcome;
  EXPECT_THAT(outcome.errors, testing::ContainsRegex("cannot translate fixed.hsaco: .*s_getpc_b64"));
}

} // namespace
} // namespace drywave::test
