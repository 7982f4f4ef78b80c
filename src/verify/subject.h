// The candidates that take part in a verification: those that were asked for, and those they may be compared with.
#pragma once

#include "verify/case.h"
#include "workflow/candidate.h"

#include <deque>

namespace drywave::verify {

struct LoadedModule {
  std::string name;
  std::shared_ptr<const Bytes> bytes;
  object::CodeObject code;
};

struct Subject {
  Subject(workflow::BuiltCandidate candidate, const workflow::Recipe& recipe);

  /// Reads the code objects once, and checks them against build-info.json. From then on the files do not matter.
  void load();
  std::string label() const { return built.label(); }
  /// Whether the two are builds of one variant for one target, and so cannot vouch for each other.
  bool isSameAs(const Subject& other) const { return target == other.target && variant == other.variant; }

  workflow::BuiltCandidate built;
  target::TargetId target;
  Variant variant;
  bool isControl = false;
  bool isNamed = false;  ///< On the command line, itself or by its output folder.
  bool isJudged = false; ///< Whether it gets a verdict.
  bool isLatest = false; ///< Whether the latest build of its folder has it.

  std::vector<LoadedModule> modules;
  std::string damage; ///< Why there are no modules after `load`.
};

class Pool {
public:
  /// Adds the other candidates of their folders, as far as those were built with the same variables.
  Pool(std::span<const workflow::BuiltCandidate> named, const workflow::Recipe& recipe);

  std::deque<Subject>& subjects() { return subjects_; }

  /// One build of each other target and variant: the one that best belongs with `subject`.
  std::vector<Subject*> peersOf(const Subject& subject);

private:
  std::deque<Subject> subjects_;
};

} // namespace drywave::verify
