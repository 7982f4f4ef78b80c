// From the results of a candidate's cases to its verdict, and to the record of that.
#pragma once

#include "verify/judge.h"

namespace drywave::verify {

/// What the candidates of one recipe have in common.
struct Grounds {
  const workflow::Recipe& recipe;
  const Suite& suite;
  workflow::Method method;
  bool isPartial = false; ///< Some of the cases were left out on request.
};

struct Judgement {
  const Subject* subject = nullptr;
  CandidateReport report;
  /// Empty when the candidate's record is to stay as it is.
  std::optional<workflow::Validation> record;
};

/// Without the cases, and so far skipped.
CandidateReport describe(const Subject& subject, const workflow::Method& method);

Judgement judgeCandidate(const Subject& subject, std::span<const Trial* const> trials, Judge& judge,
                         const Grounds& grounds);

} // namespace drywave::verify
