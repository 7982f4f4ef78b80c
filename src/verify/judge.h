// Decides what a trial's results show.
#pragma once

#include "verify/report.h"
#include "verify/trials.h"

namespace drywave::verify {

class Judge {
public:
  Judge(const Results& results, bool needsDistinctCode) : results_(results), needsDistinctCode_(needsDistinctCode) {}

  /// Adds the candidates that the result rests on to `peers`.
  CaseReport judge(const Trial& trial, std::set<const Subject*>& peers);

private:
  /// What speaks for an output, from the least to the most.
  enum class Support : uint8_t { None, SameCode, Independent };
  using Visited = std::set<const Trial*>;

  const CaseReport& alone(const Trial& trial);
  const CaseReport& compared(const Trial& trial);
  const Trial* findUnsound(const Trial& trial, Visited& visited);
  bool isSound(const Trial& trial);
  bool isDisputed(const Trial& trial, size_t buffer);
  Support supportOf(const Trial& trial, size_t buffer, Visited& visited, CaseReport& report);
  Support supportByWitnesses(const Trial& trial, const Expectation& expectation, CaseReport& report);
  void judgeOutput(const Trial& trial, size_t buffer, CaseReport& report);

  const Results& results_;
  bool needsDistinctCode_;
  std::map<const Trial*, CaseReport> alone_, compared_;
  std::set<const Subject*> consulted_;
};

} // namespace drywave::verify
