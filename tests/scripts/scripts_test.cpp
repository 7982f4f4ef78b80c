// The scripts that build the project.
#include "harness/workspace.h"

#include <gtest/gtest.h>

namespace drywave::harness {
namespace {

class Layering : public testing::Test, protected Workspace {
protected:
  Layering() {
    for (const char* header : {"src/low/low.h", "src/middle/inner/middle.h", "src/high/high.h"})
      write(header, "");
  }

  Outcome check(const std::string& lowUses = "") const {
    const std::string table = "set(libraries low middle high)\nset(folder_low low)\nset(folder_middle middle)\n"
                              "set(folder_high high)\nset(uses_middle low)\nset(uses_high middle)\nset(uses_low " +
                              lowUses + ")\n";
    return run({"cmake", "-DROOT=" + path("src"), "-DTABLE=" + write("table.cmake", table), "-P",
                projectFile("cmake/CheckLayering.cmake")});
  }
};

TEST_F(Layering, AllowsWhatIsUsedDirectlyOrNot) {
  write("src/high/high.cpp", "#include \"low/low.h\"\n#include \"middle/inner/middle.h\"\n#include <vector>\n");
  EXPECT_EQ(check().status, 0);
}

TEST_F(Layering, RefusesAnIncludeAgainstTheArrows) {
  write("src/middle/inner/middle.cpp", "#include \"high/high.h\"\n");
  const Outcome outcome = check();
  EXPECT_NE(outcome.status, 0);
  EXPECT_TRUE(outcome.errors.contains("middle/inner/middle.cpp includes high/high.h")) << outcome;
}

TEST_F(Layering, RefusesACircle) {
  const Outcome outcome = check("high");
  EXPECT_NE(outcome.status, 0);
  EXPECT_TRUE(outcome.errors.contains("circle")) << outcome;
}

TEST(DevScript, RefusesAnUnknownCommand) {
  const Outcome outcome = Workspace().run({projectFile("dev"), "tset"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(outcome.errors.contains("unknown command 'tset'")) << outcome;
}

TEST(DevScript, SaysWhatAChosenLlvmLacks) {
  Workspace workspace;
  workspace.write("llvm/lib/cmake/llvm/LLVMConfig.cmake", "");
  workspace.setVariable("LLVM_DIR", workspace.path("llvm/lib/cmake/llvm"));
  const Outcome outcome = workspace.run({projectFile("dev"), "build"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(outcome.errors.contains(workspace.path("llvm") + ", which lacks bin/clang++")) << outcome;
}

} // namespace
} // namespace drywave::harness
