#pragma once

#include "harness/workspace.h"

#include <gmock/gmock.h>

namespace drywave {

using harness::Outcome;
using testing::AllOf;
using testing::HasSubstr;

inline std::string testProgram(const std::string& name) {
  return harness::projectFile("tests/end_to_end/programs/" + name);
}

class RunFixture : public testing::Test {
protected:
  /// The arguments of `drywave` that build misbehave.hip and make it do `action`.
  static std::vector<std::string> misbehaving(const std::string& action, std::vector<std::string> options = {}) {
    options.insert(options.begin(), "run");
    options.insert(options.end(), {testProgram("misbehave.hip"), "--", action});
    return options;
  }

  Outcome misbehave(const std::string& action, std::vector<std::string> options = {}) const {
    return workspace.drywave(misbehaving(action, std::move(options)));
  }

  /// The path of misbehave.hip's program for gfx942, which the report of a run names.
  std::string builtProgram() const;

  void compileForHost(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {DRYWAVE_HOST_COMPILER, "-fuse-ld=lld"});
    const Outcome outcome = workspace.run(arguments);
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  harness::Workspace workspace;
};

} // namespace drywave
