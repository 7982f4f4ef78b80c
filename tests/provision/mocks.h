// Toolchains of a few lines each, whose compiler is a script around the real one.
#pragma once

#include "harness/workspace.h"
#include "support/text_file.h"
#include "toolchain/toolchain.h"

#include <gmock/gmock.h>

namespace drywave::provision {

using harness::Outcome;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Mocks : public testing::Test, protected harness::Workspace {
protected:
  Mocks() { setVariable("CLANG", clang); }

  void addScript(const std::string& name, const std::string& body) const {
    const std::string text = "#!/bin/sh\n" + body + '\n';
    writeFile(write(name, text), asBytes(text), FileMode::Executable);
  }

  /// `before` runs first, and sees the compiler's arguments.
  void addClang(const std::string& name, const std::string& before = {}) const {
    addScript(name, before + "\nexec \"$CLANG\" \"$@\"");
  }

  void addHipHeaders(const std::string& root, int major) const {
    write(root + "/include/hip/hip_version.h", "#define HIP_VERSION_MAJOR " + std::to_string(major) + '\n');
  }

  std::string shell(const std::string& script) const {
    const Outcome outcome = run({"sh", "-ec", script});
    EXPECT_EQ(outcome.status, 0) << script << '\n' << outcome;
    return outcome.output;
  }

  /// `drywave toolchain` with these words, which must end in that status.
  Outcome toolchain(const std::string& words, int status = 0) const {
    Outcome outcome = drywave(wordsOf("toolchain " + words));
    EXPECT_EQ(outcome.status, status) << words << '\n' << outcome;
    return outcome;
  }

  const std::string clang = toolchain::Toolchain::find().compiler;
};

} // namespace drywave::provision
