#include "harness/workspace.h"
#include "support/installation.h"
#include "support/text.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace drywave {
namespace {

using harness::Outcome;

using testing::HasSubstr;
using testing::Not;

class TranslateCommand : public testing::Test {
protected:
  /// Returns what it printed.
  std::string succeed(const std::vector<std::string>& arguments) const {
    const Outcome outcome = workspace.drywave(arguments);
    EXPECT_EQ(outcome.status, 0) << join(arguments, " ") << outcome;
    return outcome.output + outcome.errors;
  }

  void expectFailure(std::vector<std::string> arguments, int status, const std::string& words) const {
    arguments.insert(arguments.begin(), {"translate", "-o", "unwritten"});
    const Outcome outcome = workspace.drywave(arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr(words));
    EXPECT_FALSE(workspace.has("unwritten"));
  }

  void compile(const std::string& output, const std::string& targets, const std::string& source) const {
    succeed({"compile", workspace.write(output + ".cl", source), "--arch", targets, "-o", output});
  }

  harness::Workspace workspace;
};

TEST_F(TranslateCommand, LeavesEveryFixtureValidAndWithoutFindings) {
  unsigned count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(installation::root() + "/kernels")) {
    if (!entry.path().string().ends_with(".gfx950.hsaco"))
      continue;
    ++count;
    for (const char* shared : {"0", "20000", "70000"}) {
      if (entry.path().filename().string().starts_with("gemm") != (shared == std::string("20000")))
        continue;
      succeed({"translate", entry.path(), "--to", "gfx942", "--shared", shared, "-o", "out.hsaco"});
      succeed({"check", "--static", "out.hsaco"});
      const Outcome listing = workspace.run({DRYWAVE_OBJDUMP, "-d", "--mcpu=gfx942", "out.hsaco"});
      EXPECT_THAT(listing.output, AllOf(HasSubstr("v_mfma"), Not(HasSubstr("<unknown>")), Not(HasSubstr(".long"))))
          << entry.path();
    }
  }
  EXPECT_EQ(count, 8);
}

TEST_F(TranslateCommand, TakesBundlesAndLibraries) {
  const std::string body = "(global int* out) { out[0] = 42; }";
  compile("first", "gfx90a,gfx950,gfx1100", "kernel void first" + body);
  compile("second", "gfx90a,gfx1030", "kernel void second" + body);
  EXPECT_EQ(succeed({"translate", "first", "--to", "gfx942", "-o", "out"}), "gfx90a to gfx942: 1 kernel\n");
  EXPECT_THAT(succeed({"translate", "first", "--from", "gfx950", "--to", "gfx942:xnack-", "--shared", "100000",
                       "--slots", "3", "-o", "out", "--json"}),
              HasSubstr(R"("from":"gfx950","to":"gfx942:xnack-","kernels":1,"virtualLds":true)"));

  std::string both = workspace.read("first");
  both.resize((both.size() / 4096 + 1) * 4096);
  workspace.write("library", both + workspace.read("second"));
  EXPECT_THAT(succeed({"translate", "library", "--to", "gfx942", "-o", "out"}),
              HasSubstr("bundle 2, gfx90a to gfx942"));
  for (const char* kernel : {"first", "second"}) {
    succeed({"launch", "out", "--kernel", kernel, "--grid", "1", "--block", "1", "--arg", "out:result:4"});
    EXPECT_EQ(workspace.read("result")[0], 42);
  }
  succeed({"translate", "library", "--kernel", "second", "--to", "gfx942", "-o", "out"});
  EXPECT_THAT(workspace.read("out"), testing::StartsWith("\177ELF"));
  expectFailure({"library", "--kernel", "secnod", "--to", "gfx942"}, 2, "did you mean second");
  expectFailure({"first", "--from", "gfx1201", "--to", "gfx942"}, 2, "gfx1201");
}

TEST_F(TranslateCommand, KeepsVgprsThatReachPastTheFirstAccVgpr) {
  const auto assemble = [&](const std::string& lines) {
    workspace.write("k.s", ".globl k\n.p2align 8\n.type k,@function\nk:\n" + lines +
                               "\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 32\n"
                               ".amdhsa_next_free_sgpr 8\n.amdhsa_accum_offset 8\n.end_amdhsa_kernel\n");
    succeed({"compile", "k.s", "--arch", "gfx950", "-o", "k"});
  };
  assemble("v_mov_b32 v30, 0");
  succeed({"translate", "k", "--to", "gfx942", "-o", "out"});
  succeed({"launch", "out", "--grid", "1", "--block", "64"});
  assemble("v_accvgpr_write_b32 a0, v8");
  expectFailure({"k", "--to", "gfx942"}, 87, "VGPRs reach into its AccVGPRs");
}

TEST_F(TranslateCommand, SaysWhyItWritesNothing) {
  compile("local", "gfx950", "kernel void sum(local int* words) { words[0] = words[1]; }");
  expectFailure({"local", "--to", "gfx942", "--shared", "8"}, 87, "kernel sum takes pointers to LDS");
  expectFailure({"local", "--to", "gfx942", "--shared", "200000"}, 2, "200000 bytes of LDS, and gfx950 has 163840");
  expectFailure({"local", "--to", "gfx9422"}, 2, "did you mean gfx942");
  EXPECT_EQ(workspace.drywave({"translate", "local", "--to", "gfx942", "-o", "./local"}).status, 2);
  expectFailure({"local.cl", "--to", "gfx942"}, 2, "local.cl");

  compile("large", "gfx1100",
          "kernel __attribute__((reqd_work_group_size(1024, 1, 1))) void large() { __asm(\"\" ::: \"v180\"); }");
  expectFailure({"large", "--to", "gfx1102"}, 87, "gfx1102 has room for 640 such threads");
}

} // namespace
} // namespace drywave
