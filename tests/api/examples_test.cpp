// Builds and runs the examples as a user would.
#include "harness/workspace.h"
#include "support/installation.h"

#include <gmock/gmock.h>

namespace drywave {
namespace {

using harness::Outcome;
using harness::projectFile;
using testing::AllOf;
using testing::HasSubstr;

class ApiExample : public testing::Test, protected harness::Workspace {
protected:
  static std::string succeed(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.errors, "");
    return outcome.output;
  }

  void compileKernel() const {
    succeed(drywave({"compile", projectFile("examples/saxpy.cl"), "--arch", "gfx1100", "-o", "saxpy.hsaco"}));
  }

  const std::string library = installation::root() + "/lib/libdrywave.so";
};

TEST_F(ApiExample, InCWithPkgConfigAndWithCMake) {
  compileKernel();
  setVariable("PKG_CONFIG_PATH", installation::root() + "/lib/pkgconfig");
  setVariable("CC", C_COMPILER);
  succeed(run({"sh", "-c", R"("$CC" -std=c99 -pedantic -Wall -Wextra "$0" $(pkg-config --cflags --libs drywave))",
               projectFile("examples/api/run_saxpy.c")}));
  succeed(run(
      {CMAKE_PROGRAM, "-S", projectFile("examples/api"), "-B", "b", "-DCMAKE_PREFIX_PATH=" + installation::root()}));
  succeed(run({CMAKE_PROGRAM, "--build", "b"}));
  for (const char* program : {"./a.out", "b/run_saxpy"})
    EXPECT_THAT(succeed(run({program})), AllOf(HasSubstr("saxpy for gfx1100"), HasSubstr("y[999] = 1999\n"),
                                               HasSubstr("thread 232 of block 3 faulted in global_store_b32")));
}

TEST_F(ApiExample, InPythonWithNumPy) {
  compileKernel();
  const char* python = run({"sh", "-c", "python3 -c 'import numpy'"}).status == 0 ? "python3" : "/usr/bin/python3";
  EXPECT_THAT(succeed(run({python, projectFile("examples/api/run_saxpy.py"), library, "saxpy.hsaco", "gfx1100"})),
              AllOf(HasSubstr("s_endpgm"), HasSubstr("equal to NumPy's result: True"), HasSubstr("saxpy")));
}

TEST_F(ApiExample, TheLibraryExportsWhatItsHeaderDeclaresAndNothingElse) {
  const std::string declared =
      succeed(run({"sh", "-c", R"(grep -o 'drywave_[a-z_]*(' "$0" | sed 's/(/@@DRYWAVE_1/' | sort)",
                   projectFile("src/api/drywave.h")}));
  EXPECT_THAT(declared, HasSubstr("drywave_launch@@"));
  EXPECT_EQ(succeed(run({"sh", "-c", R"("$0" -D --defined-only -j "$1" | sort)", NM_PROGRAM, library})), declared);
}

} // namespace
} // namespace drywave
