#pragma once

#include "harness/workspace.h"
#include "support/text.h"

#include <gmock/gmock.h>

namespace drywave::harness {

/// A folder with a kernel in assembly, and a recipe that builds and verifies it.
class Project : public testing::Test, protected Workspace {
protected:
  Project() {
    write("squares.s", readTextFile(projectFile("examples/squares.s")));
    write("drywave.toml", build + testCase);
  }

  /// Runs drywave with the space-separated arguments.
  Outcome call(const std::string& arguments) const { return drywave(split(arguments, ' ')); }

  void expectRefusal(const std::string& arguments, std::string_view message, int status = 2) const {
    const Outcome outcome = call(arguments);
    EXPECT_EQ(outcome.status, status) << arguments << '\n' << outcome;
    EXPECT_THAT(outcome.errors, testing::HasSubstr(message)) << arguments;
  }

  const std::string build = "[build]\nsources = ['squares.s']\ntargets = ['gfx942']\n";
  const std::string testCase = "[[case]]\nname = 'one'\nkernel = 'squares'\ngrid = 1\nblock = 64\n"
                               "args = [{ out = 'result', bytes = 256 }]\n";
};

} // namespace drywave::harness
