// Who is compared with whom, and so what has to run. Nothing here looks at a result.
#pragma once

#include "verify/run.h"

#include <set>

namespace drywave::verify {

struct Trial;

/// An expectation, as it applies to one candidate.
struct Check {
  const Expectation* expectation = nullptr;
  /// The trial itself if its candidate is the reference. Null for a file, and when there is an obstacle.
  Trial* reference = nullptr;
  std::string obstacle; ///< Why there is nothing to compare with.

  bool isAgainstFile() const { return !expectation->files.empty(); }
};

/// One case on one candidate.
struct Trial {
  Subject& subject;
  const Case& testCase;

  std::string exclusion; ///< Why the case is not for this candidate, if it is not.
  std::string refusal;   ///< Why it cannot run although it should.
  std::optional<Binding> binding;
  std::vector<Check> checks;

  // Those that can speak for it where it is the reference itself.
  std::vector<Trial*> followers; ///< Their checks refer to it.
  std::vector<Trial*> twins;     ///< Its like on other targets.

  bool isNeeded = false;
  std::optional<Run> run;
  bool isReused = false;

  bool hasSameCodeAs(const Trial& other) const {
    return binding && other.binding && binding->machineCode == other.binding->machineCode;
  }
  /// Whether one of its checks compares that buffer with `other`'s.
  bool follows(const Trial& other, size_t buffer) const;
};

class Trials {
public:
  Trials(Pool& pool, const workflow::Recipe& recipe) : pool_(pool), recipe_(recipe) {}

  /// Marks all that has to run before the trial can be judged.
  Trial& plan(Subject& subject, const Case& testCase);

  /// In an order that depends only on the recipe and the candidates.
  const std::vector<Trial*>& needed() const { return needed_; }

private:
  Trial& trialOf(Subject& subject, const Case& testCase);
  std::string whyExcluded(const Subject& subject, const Case& testCase);
  Check checkOf(Trial& trial, const Expectation& expectation);
  Subject* findReference(Subject& subject, const Expectation& expectation);
  void need(Trial& trial);
  void findWitnesses(Trial& trial);
  void findFollowers(Trial& trial);
  void findTwins(Trial& trial);

  Pool& pool_;
  const workflow::Recipe& recipe_;
  std::map<std::pair<const Subject*, const Case*>, Trial> trials_;
  std::vector<Trial*> needed_;
  std::set<const Trial*> witnessed_;
};

} // namespace drywave::verify
