// Programs that are compiled together, since starting the compiler costs as much as compiling one of them.
#pragma once

#include "program.h"
#include "target/target.h"

namespace drywave::differential {

/// A target and its wave size, as in "gfx1100" or "gfx1100/wave64".
struct Machine {
  std::string name;
  target::TargetId target;
  bool forcesWave64 = false;

  static Machine parse(const std::string& name);
};

/// Its files are kept in the build tree under a hash of the source, so a second run compiles nothing.
class Batch {
public:
  explicit Batch(std::vector<Program> programs);

  const std::vector<Program>& programs() const { return programs_; }

  // Each returns a path.
  std::string source() const { return folder_ + "/programs.hip"; }
  std::string hostLibrary() const;
  std::string codeObject(const Machine& machine, const std::string& level) const;

private:
  std::vector<Program> programs_;
  std::string folder_;
};

} // namespace drywave::differential
