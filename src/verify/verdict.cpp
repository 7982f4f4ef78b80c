#include "verify/verdict.h"

#include "lift/survey.h"
#include "support/text.h"

#include <algorithm>
#include <filesystem>

namespace drywave::verify {
namespace {

namespace fs = std::filesystem;
using workflow::Validation;

void checkEachKernelRan(const Subject& subject, std::span<const Trial* const> trials, CandidateReport& report) {
  std::set<const object::Kernel*> called;
  for (const Trial* trial : trials)
    for (const Binding::Call& call : trial->binding ? trial->binding->calls : std::vector<Binding::Call>())
      called.insert(call.kernel);
  const size_t before = report.problems.size();
  for (const LoadedModule& module : subject.modules)
    for (const object::Kernel& kernel : module.code.kernels())
      if (!called.contains(&kernel))
        report.add(Result::Unchecked,
                   fmt::format("no case runs the kernel {} of {}", object::demangle(kernel.name), module.name));
  if (called.empty() && report.problems.size() == before)
    report.add(Result::Unchecked, "no case is for this candidate");
}

/// No case can have shown that such code is right, and none could be written that does.
void checkEachInstructionIsKnown(const Subject& subject, CandidateReport& report) {
  thread_local lift::Surveyor surveyor;
  for (const LoadedModule& module : subject.modules) {
    for (const object::Function& function : object::functionsOf(module.code)) {
      std::optional<Error> first;
      surveyor.survey(*subject.target.asDevice().target, function, [&](const lift::Surveyor::Verdict& verdict) {
        if (!first && verdict.refusal && verdict.refusal->kind() == ErrorKind::Unsupported)
          first = verdict.refusal;
      });
      if (first)
        report.add(Result::Unsupported, fmt::format("{} has code that no case reached and that cannot be run: {}",
                                                    object::demangle(function.name), first->what()));
    }
  }
}

/// The candidate's last verdict, if code, cases and data are still the same.
std::optional<Validation> recordInForce(const Subject& subject, const Grounds& grounds) try {
  const workflow::BuiltCandidate now = workflow::BuiltCandidate::read(subject.built.folder);
  std::optional<Validation> record = workflow::standingOf(now, grounds.recipe.path).record;
  const bool holds =
      record && record->verdict != Verdict::Pending && workflow::changeSince(*record, now, grounds.recipe.path) == "";
  return holds ? record : std::nullopt;
} catch (const Error&) {
  return std::nullopt; // It cannot be read, so it is replaced.
}

/// Returns whether the earlier record stays. Hardware and `check` see what a plain emulation does not, so that cannot
/// clear a failure of theirs, nor take the place of their pass.
bool weighEarlier(const Validation& earlier, CandidateReport& report) {
  workflow::Method& method = report.method;
  if (method.engine == "hip" && earlier.verdict == Verdict::Passed)
    method.checked = earlier.method.checked;
  if (method.engine == "hip" && earlier.verdict == Verdict::Passed && report.result < Result::Failed &&
      report.result != Result::Passed) {
    report.notes.emplace_back("it has passed before, and that record stays");
    return true;
  }
  const bool hadHardware = earlier.method.hardware && !method.hardware;
  if (!hadHardware && (!earlier.method.checked || method.checked))
    return false;
  const std::string_view how = hadHardware ? "on hardware" : "with check";
  if (earlier.verdict == Verdict::Failed) {
    report.add(Result::Failed, fmt::format("it failed {}, and nothing has changed since; verify it that way again, or "
                                           "remove its {}",
                                           how, Validation::fileName));
    return true;
  }
  if (report.result >= Result::Failed)
    return false;
  report.notes.push_back(fmt::format("it has passed {}, and that record stays", how));
  return true;
}

Validation recordOf(const Subject& subject, const CandidateReport& report, const std::set<const Subject*>& peers,
                    const Grounds& grounds) {
  Validation record{.verdict = report.verdict,
                    .notes = report.notes,
                    .method = report.method,
                    .label = subject.label(),
                    .code = subject.built.info.files(),
                    .recipe = fs::proximate(grounds.recipe.path, subject.built.folder),
                    .variables = grounds.recipe.variables,
                    .casesHash = workflow::hashOfCases(grounds.recipe.root),
                    .data = grounds.suite.data};
  for (const CaseReport& each : report.cases) {
    record.cases.push_back({each.name, std::string(nameOf(each.result)), each.evidence,
                            report.method.engine == "hip" ? each.seconds : std::nullopt});
    for (const std::string& message : each.result > Result::Passed ? each.messages() : Strings())
      record.reasons.push_back(fmt::format("case {}: {}", each.name, split(message, '\n').front()));
  }
  record.reasons.insert(record.reasons.end(), report.problems.begin(), report.problems.end());
  for (const Subject* peer : peers)
    record.peers.push_back({peer->label(), peer->built.info.files()});
  std::ranges::sort(record.peers, {}, &Validation::Peer::label);
  return record;
}

} // namespace

CandidateReport describe(const Subject& subject, const workflow::Method& method) {
  const workflow::BuiltCandidate& built = subject.built;
  CandidateReport report{built.name(),       fs::proximate(built.folder), subject.target.str(),
                         built.info.variant, subject.isControl,           method};
  if (built.info.inputHash.empty())
    report.variant.assign(subject.variant.begin(), subject.variant.end());
  return report;
}

Judgement judgeCandidate(const Subject& subject, std::span<const Trial* const> trials, Judge& judge,
                         const Grounds& grounds) {
  Judgement judgement{&subject, describe(subject, grounds.method)};
  CandidateReport& report = judgement.report;
  std::set<const Subject*> peers;
  if (!subject.damage.empty())
    report.add(Result::Failed, subject.damage);
  else if (grounds.suite.cases.empty())
    report.add(Result::Unchecked, "the recipe has no [[case]]");
  for (const Trial* trial : report.problems.empty() ? trials : trials.first(0)) {
    const CaseReport& each = report.cases.emplace_back(judge.judge(*trial, peers));
    report.result = std::max(report.result, each.result);
    for (const std::string& note : each.notes)
      report.notes.push_back(fmt::format("case {}: {}", each.name, note));
  }
  if (report.problems.empty() && report.result < Result::Failed && !grounds.isPartial)
    checkEachKernelRan(subject, trials, report);
  if (report.result == Result::Passed && !report.method.hardware)
    checkEachInstructionIsKnown(subject, report);

  const std::optional<Validation> earlier = recordInForce(subject, grounds);
  const bool earlierStays = earlier && weighEarlier(*earlier, report);
  if (grounds.suite.needsCheck && !report.method.checked && report.result == Result::Passed)
    report.add(Result::Unchecked, "the recipe asks for check, which only the emulator has; verify there first");

  const bool isWhole = !grounds.isPartial && std::ranges::count(report.cases, Result::NotRun, &CaseReport::result) == 0;
  report.verdict = report.result >= Result::Failed              ? Verdict::Failed
                   : report.result == Result::Passed && isWhole ? Verdict::Passed
                                                                : Verdict::Pending;
  report.isRecorded = !earlierStays && (isWhole || report.verdict == Verdict::Failed);
  if (report.isRecorded)
    judgement.record = recordOf(subject, report, peers, grounds);
  else if (!earlierStays)
    report.notes.emplace_back("not every case ran, so its validation stays as it was");
  return judgement;
}

} // namespace drywave::verify
