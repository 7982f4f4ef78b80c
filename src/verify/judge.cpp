// Agreement is only worth as much as whoever agrees, so a trial is judged in three rounds.
//
//  1. Alone: did it run to its end, and does it meet the files and the gates that need no other candidate?
//  2. Compared with its references. One that failed the first round cannot fail anybody, nor pass anybody.
//  3. Each output must have support. A reference has compared that output with nothing, so it needs a witness: a
//     follower that came through both rounds. Only where it has no follower do other targets count, or else a fault
//     that the controls of all targets share would outvote the variants that are right.
#include "verify/judge.h"

#include "support/text.h"
#include "verify/comparison.h"

#include <algorithm>

namespace drywave::verify {
namespace {

Result resultOf(Run::End end) {
  constexpr std::array results{Result::Passed, Result::Failed, Result::Faulted, Result::Unsupported};
  return results.at(std::to_underlying(end));
}

bool isTouched(const Trial& trial, size_t buffer) {
  return trial.run->outputs.at(trial.testCase.buffers[buffer].name).isTouched;
}

bool showsAnything(const Trial& trial) {
  return std::ranges::any_of(trial.checks, [&](const Check& check) {
    // Someone has chosen an expected file, but a capture may happen to be of a launch that did nothing.
    return (check.isAgainstFile() && check.expectation->origin != nullptr) ||
           isTouched(trial, check.expectation->buffer);
  });
}

void noteSamples(const Trial& trial, CaseReport& report) {
  for (const Step& step : trial.testCase.steps)
    if (trial.run->isSampled && !step.launch.sample.empty())
      report.notes.push_back(fmt::format("only {} of the {} workgroups of {} ran", step.launch.sample.size(),
                                         step.launch.workgroups().volume(), step.kernel));
}

} // namespace

const CaseReport& Judge::alone(const Trial& trial) {
  const auto [place, isNew] = alone_.try_emplace(&trial);
  CaseReport& report = place->second;
  if (!isNew)
    return report;
  if (!trial.refusal.empty())
    report.add(Result::Failed, trial.refusal);
  else if (!trial.run)
    report.add(Result::NotRun, "no shard has run it with this code, these inputs and these options");
  else if (trial.run->end != Run::End::Completed)
    report.add(resultOf(trial.run->end), trial.run->message);
  if (report.result != Result::Passed)
    return report;

  for (const Check& check : trial.checks) {
    const Comparison comparison(trial.testCase, *check.expectation, *trial.run, results_);
    comparison.checkAlone(report);
    if (check.isAgainstFile())
      comparison.checkAgainstFile(report);
  }
  return report;
}

const CaseReport& Judge::compared(const Trial& trial) {
  const auto [place, isNew] = compared_.try_emplace(&trial, alone(trial));
  CaseReport& report = place->second;
  if (!isNew || !trial.run || trial.run->end != Run::End::Completed)
    return report;
  for (const Check& check : trial.checks) {
    if (!check.obstacle.empty())
      report.add(Result::Unchecked, check.obstacle);
    if (check.reference == nullptr || check.reference == &trial)
      continue;
    const std::string name = check.reference->subject.label();
    const Result result = alone(*check.reference).result;
    if (result == Result::Passed || result == Result::Unchecked)
      Comparison(trial.testCase, *check.expectation, *trial.run, results_)
          .checkAgainst(*check.reference->run, name, report);
    else
      report.add(result == Result::NotRun ? result : Result::Unchecked,
                 fmt::format("its reference, {}, gives nothing to compare with ({})", name, nameOf(result)));
  }
  return report;
}

const Trial* Judge::findUnsound(const Trial& trial, Visited& visited) {
  if (!visited.insert(&trial).second)
    return nullptr;
  if (compared(trial).result != Result::Passed)
    return &trial;
  for (const Check& check : trial.checks)
    if (const Trial* unsound = check.reference != nullptr ? findUnsound(*check.reference, visited) : nullptr)
      return unsound;
  return nullptr;
}

bool Judge::isSound(const Trial& trial) {
  Visited visited;
  return findUnsound(trial, visited) == nullptr;
}

/// Whether it has followers with code of their own, and none of them agrees.
bool Judge::isDisputed(const Trial& trial, size_t buffer) {
  std::vector<Trial*> others = trial.followers;
  std::erase_if(others, [&](const Trial* each) { return !each->follows(trial, buffer) || each->hasSameCodeAs(trial); });
  return !others.empty() && std::ranges::none_of(others, [&](const Trial* each) { return isSound(*each); });
}

Judge::Support Judge::supportByWitnesses(const Trial& trial, const Expectation& expectation, CaseReport& report) {
  const size_t buffer = expectation.buffer;
  const Trial* best = nullptr;
  const auto isDecided = [&] { return best != nullptr && !best->hasSameCodeAs(trial); };
  for (const Trial* follower : trial.followers)
    if (!isDecided() && follower->follows(trial, buffer) && isSound(*follower))
      best = follower;
  for (const Trial* twin : isDisputed(trial, buffer) ? std::vector<Trial*>() : trial.twins) {
    if (isDecided() || !isSound(*twin) || isDisputed(*twin, buffer))
      continue;
    CaseReport outcome;
    Comparison(trial.testCase, expectation, *trial.run, results_)
        .checkAgainst(*twin->run, twin->subject.label(), outcome);
    if (outcome.result == Result::Passed)
      best = twin;
    else
      report.notes.push_back(split(outcome.messages().front(), '\n').front());
  }
  if (best == nullptr)
    return Support::None;
  consulted_.insert(&best->subject);
  report.evidence.push_back(fmt::format("{} is the reference of {}, and {} agrees with it", trial.subject.label(),
                                        trial.testCase.buffers[buffer].label(), best->subject.label()));
  return isDecided() ? Support::Independent : Support::SameCode;
}

Judge::Support Judge::supportOf(const Trial& trial, size_t buffer, Visited& visited, CaseReport& report) {
  if (!visited.insert(&trial).second)
    return Support::None;
  std::vector<Check> checks = trial.checks;
  std::erase_if(checks, [&](const Check& check) { return check.expectation->buffer != buffer; });
  if (std::ranges::any_of(checks,
                          [&](auto& check) { return check.isAgainstFile() || !trial.hasSameCodeAs(*check.reference); }))
    return Support::Independent;
  Support support = Support::None;
  for (const Check& check : checks)
    support =
        std::max(support, check.reference == &trial
                              ? supportByWitnesses(trial, *check.expectation, report)
                              : std::max(Support::SameCode, supportOf(*check.reference, buffer, visited, report)));
  return support;
}

void Judge::judgeOutput(const Trial& trial, size_t buffer, CaseReport& report) {
  const std::string output = trial.testCase.buffers[buffer].label();
  if (trial.testCase.capture && !isTouched(trial, buffer))
    return; // A capture does not say which of its allocations are inputs.
  Visited visited;
  const Support support = supportOf(trial, buffer, visited, report);
  const auto wasNotRun = [](const Trial* witness) { return witness->binding && !witness->run; };
  if (support != Support::Independent &&
      (std::ranges::any_of(trial.followers, wasNotRun) || std::ranges::any_of(trial.twins, wasNotRun)))
    report.add(Result::NotRun, "no shard has run the candidates that could agree with it");
  else if (support == Support::None)
    report.add(Result::Unchecked,
               fmt::format("it is the reference of {}, and no other candidate agrees with it{}", output,
                           trial.followers.empty() && trial.twins.empty()
                               ? "; give an expected file, or build another variant or target"
                               : ""));
  else if (support == Support::SameCode && needsDistinctCode_)
    report.add(Result::Unchecked, fmt::format("only the same machine code agrees on {}", output));
  else if (support == Support::SameCode)
    report.notes.push_back(fmt::format("only the same machine code agrees on {}, which shows no more than that it runs "
                                       "cleanly and repeats itself",
                                       output));
  if (!isTouched(trial, buffer))
    report.notes.push_back(fmt::format("no kernel changes {}", output));
}

CaseReport Judge::judge(const Trial& trial, std::set<const Subject*>& peers) {
  if (!trial.exclusion.empty())
    return {trial.testCase.name, Result::Skipped, {trial.exclusion}};
  CaseReport report = compared(trial);
  report.name = trial.testCase.name;
  report.isReused = trial.isReused;
  if (trial.run && trial.run->end == Run::End::Completed)
    report.seconds = trial.run->seconds;
  for (const Check& check : trial.checks)
    if (check.reference != nullptr && check.reference != &trial)
      peers.insert(&check.reference->subject);
  if (report.result != Result::Passed)
    return report;

  Visited references;
  if (const Trial* unsound = findUnsound(trial, references))
    report.add(compared(*unsound).result == Result::NotRun ? Result::NotRun : Result::Unchecked,
               fmt::format("it rests on {}, which does not pass this case", unsound->subject.label()));
  else if (!showsAnything(trial))
    report.add(Result::Unchecked, trial.checks.empty()
                                      ? "it has no 'out' or 'inout' buffer, so nothing is compared"
                                      : "no kernel changes any output, so that agreeing shows nothing");
  else
    for (const Expectation& output : trial.testCase.defaults)
      judgeOutput(trial, output.buffer, report);
  noteSamples(trial, report);

  for (const Trial* reference : references)
    peers.insert(&reference->subject);
  peers.merge(std::exchange(consulted_, {}));
  peers.erase(&trial.subject);
  return report;
}

} // namespace drywave::verify
