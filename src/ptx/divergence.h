// Where the threads of a wave, or of a warp, may go different ways.
#pragma once

#include "ptx/flow.h"

namespace drywave::ptx {

/// How a value differs from thread to thread.
struct Variation {
  /// False only if all threads of a wave surely agree.
  bool inWave = false;
  /// The bits that are expected to differ within a warp. This is a guess, which takes rows of threads and their bounds
  /// to be multiples of 32.
  uint64_t laneBits = 0;

  Variation operator|(const Variation& other) const { return {inWave || other.inWave, laneBits | other.laneBits}; }
  bool operator==(const Variation&) const = default;
};

class Divergence {
public:
  Divergence(const Routine& routine, const Flow& flow);

  /// Of whether the statement runs, or of where it jumps, among the threads that reach it.
  Variation ofChoice(const Statement& statement) const;
  /// Of whether a thread runs the statement together with the others that have not exited.
  Variation ofPresence(size_t statement) const;
  /// Those of `Flow::sidesOf`, if the wave may split at the end of the block.
  const std::vector<std::vector<size_t>>& sidesOf(size_t block) const { return sides_[block]; }

private:
  Variation of(const Value& value) const;
  Variation ofResults(const Statement& statement) const;
  bool followStatements();
  void followBranches();

  const Routine& routine_;
  const Flow& flow_;
  std::vector<Variation> locals_, blocks_, branches_;
  std::vector<unsigned> definitions_; ///< How often each local is assigned.
  std::vector<std::vector<std::vector<size_t>>> sides_;
};

} // namespace drywave::ptx
