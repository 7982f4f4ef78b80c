// Running and judging are kept apart. A run is one case on one candidate, and needs no other run, so runs go to any
// thread or shard and are kept under a hash of all that they depend on. Judging only reads them.
#include "verify/verify.h"

#include "device/host_machine.h"
#include "engine/cuda/card.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/parallel.h"
#include "verify/hip_engine.h"
#include "verify/project.h"
#include "verify/saving.h"
#include "workflow/names.h"

#include <algorithm>
#include <mutex>

namespace drywave::verify {
namespace {

/// A run that is to be found or done.
struct Job {
  Trial* trial = nullptr;
  workflow::Method method;
  double timeoutSeconds = 0;
  const check::Suppressions* suppressions = nullptr; ///< If it is checked.
  std::string key;
};

void checkRequest(const Request& request) {
  const bool usesHip = request.engine == "hip";
  if (request.merge && (request.shards != 0 || request.rerun))
    throw invalidInput("--merge runs nothing, so it does not go with --shard or --rerun");
  if (usesHip && (request.merge || request.shards != 0 || request.check))
    throw invalidInput("--engine hip does not go with --shard, --merge or --check");
  if (!usesHip && !request.hipLibrary.empty())
    throw invalidInput("--hip-library is for --engine hip");
  if (!usesHip && device::parseEngine(request.engine) == device::Engine::Cuda && !request.merge)
    engine::cuda::Card::requireDriver();
  for (const std::string& folder : request.merge ? request.resultFolders : Strings())
    if (!isFolder(folder))
      throw invalidInput("{} is not a folder", folder);
}

std::string keyOf(const Job& job) {
  const Trial& trial = *job.trial;
  const workflow::Method& method = job.method;
  Hasher hash;
  hash.add(Run::formatVersion).add(method.drywaveVersion).add(method.engine).add(method.numerics).add(method.checked);
  hash.add(trial.subject.label()).add(trial.testCase.inputHash).add(method.checked ? job.suppressions->str() : "");
  for (const workflow::ModuleInfo& module : trial.subject.built.info.modules)
    if (std::ranges::any_of(trial.binding->calls, [&](auto& call) { return call.module->name == module.name; }))
      hash.add(module.name).add(module.sha256);
  return hash.digest();
}

class Verifier {
public:
  Verifier(const Request& request, const workflow::FoundCandidates& found)
      : request_(request), projects_(openProjects(found.candidates, request.recipe)),
        results_(request.resultFolders.empty() ? Strings{found.candidates.front().parent() + "/.verify"}
                                               : request.resultFolders),
        program_(hashOf(MappedFile(installation::program()).bytes())) {
    if (request.engine == "hip")
      hip_.emplace(request.hipLibrary);
    for (const std::string& label : found.notBuilt)
      report_.warnings.push_back(fmt::format("{} did not build, and so is not verified", label));
  }

  Report run() && {
    checkChoices();
    for (Project& project : projects_)
      plan(project);
    runAll(findKeptRuns());
    if (request_.shards == 0)
      judgeAll();
    if (request_.resultFolders.empty())
      results_.prune();
    return std::move(report_);
  }

private:
  bool isChosen(const Subject& subject) const {
    return subject.isNamed && (request_.targets.empty() || std::ranges::any_of(request_.targets, [&](auto& pattern) {
                                 return workflow::fits(pattern, subject.target);
                               }));
  }

  bool runsOnHip(const Subject& subject) const { return hip_ && hip_->canRun(subject.target); }

  void checkChoices() {
    Strings cases;
    std::vector<target::TargetId> targets;
    for (Project& project : projects_) {
      for (const Case& testCase : project.suite.cases)
        cases.push_back(testCase.name);
      for (const Subject& subject : project.pool.subjects())
        if (subject.isNamed)
          targets.push_back(subject.target);
    }
    for (const std::string& name : request_.cases)
      if (std::ranges::count(cases, name) == 0)
        throw invalidInput("--case: there is no case '{}'{}", name, workflow::suggestFrom(name, cases));
    for (const std::string& pattern : request_.targets)
      if (std::ranges::none_of(targets, [&](auto& target) { return workflow::fits(pattern, target); }))
        throw invalidInput("--arch: no candidate is for '{}'", pattern);
  }

  workflow::Method methodOf(const Suite& suite) const {
    workflow::Method method{.engine = request_.engine,
                            .numerics = suite.needsExactNumerics ? "exact" : request_.numerics,
                            .drywaveVersion = DRYWAVE_VERSION,
                            .checked = !hip_ && (request_.check || suite.needsCheck)};
    if (hip_)
      hip_->describe(method);
    return method;
  }

  void plan(Project& project) {
    for (Subject& subject : project.pool.subjects())
      subject.isJudged = isChosen(subject) && (!hip_ || runsOnHip(subject));
    project.plan(request_.cases);
    std::ranges::copy(project.staleSources(), std::back_inserter(report_.warnings));
    for (Trial* trial : project.trials.needed()) {
      Job job{trial, methodOf(project.suite),
              request_.timeoutSeconds != 0 ? request_.timeoutSeconds : project.suite.timeoutSeconds};
      if (hip_ && !runsOnHip(trial->subject))
        job.method.engine = "auto"; // A reference for another target is emulated.
      if (job.method.checked)
        job.suppressions = &project.suite.suppressions;
      job.key = keyOf(job);
      jobs_.push_back(std::move(job));
    }
  }

  /// A run that ended badly may have met a timeout or a lack of memory, so only a merge takes that as it is.
  bool canUse(const Run& run) const {
    return request_.merge || (run.end == Run::End::Completed && run.program == program_);
  }

  /// Returns the jobs that are left to do here.
  std::vector<Job*> findKeptRuns() {
    std::vector<Job*> left;
    for (size_t index = 0; index < jobs_.size(); ++index) {
      Job& job = jobs_[index];
      if (request_.shards != 0 && index % request_.shards != request_.shard - 1)
        continue;
      std::optional<Run> kept = request_.rerun || job.method.engine == "hip" ? std::nullopt : results_.find(job.key);
      if (kept && canUse(*kept)) {
        job.trial->run = std::move(kept);
        job.trial->isReused = true;
        ++report_.reused;
      } else if (!request_.merge) {
        left.push_back(&job);
      }
    }
    report_.runs = left.size();
    return left;
  }

  void runAll(const std::vector<Job*>& jobs) {
    std::vector<Job*> emulated;
    for (Job* job : jobs) {
      if (const Trial& trial = *job->trial; job->method.engine == "hip")
        finish(*job, hip_->run(trial.testCase, *trial.binding, results_, job->method, job->timeoutSeconds));
      else
        emulated.push_back(job);
    }
    const unsigned threads = request_.threads != 0 ? request_.threads : device::hostCores();
    const unsigned atOnce = std::clamp<size_t>(emulated.size(), 1, request_.jobs != 0 ? request_.jobs : threads);
    forEachInParallel(emulated.size(), atOnce,
                      [&](size_t index) { emulate(*emulated[index], std::max(threads / atOnce, 1U)); });
  }

  void emulate(Job& job, unsigned threads) {
    const Trial& trial = *job.trial;
    const device::Options options{.target = trial.subject.target,
                                  .engine = device::parseEngine(job.method.engine),
                                  .threads = threads,
                                  .timeoutSeconds = job.timeoutSeconds,
                                  .numerics = device::parseNumerics(job.method.numerics),
                                  .memoryBytes = memoryBytes_,
                                  .showProgress = false};
    Run run =
        runCase(trial.testCase, *trial.binding, [&] { return makeEmulatedGpu(options, job.suppressions); }, results_);
    run.program = program_;
    results_.keep(job.key, run);
    finish(job, std::move(run));
  }

  void finish(Job& job, Run run) {
    job.trial->run = std::move(run);
    const std::scoped_lock lock(progressMutex_);
    if (request_.onProgress)
      request_.onProgress(job.trial->subject.built.name(), job.trial->testCase.name, ++ended_, report_.runs);
  }

  void judge(Project& project, std::vector<Judgement>& judgements) const {
    const Grounds grounds{project.recipe, project.suite, methodOf(project.suite), !request_.cases.empty()};
    Judge judge(results_, project.suite.needsDistinctCode);
    for (const Subject& subject : project.pool.subjects()) {
      if (subject.isJudged) {
        judgements.push_back(judgeCandidate(subject, project.trialsBySubject[&subject], judge, grounds));
      } else if (isChosen(subject)) {
        judgements.push_back({&subject, describe(subject, grounds.method)});
        judgements.back().report.add(Result::Skipped, fmt::format("it is not for this GPU ({})", hip_->deviceName()));
      }
    }
  }

  void keepPictures(CandidateReport& candidate) const {
    for (CaseReport& each : candidate.cases)
      for (size_t index = 0; index < each.mismatches.size(); ++index)
        if (Mismatch& mismatch = each.mismatches[index]; !mismatch.picture.empty())
          mismatch.picturePath = results_.keepPicture(
              fmt::format("{}.{}.{}", asFileName(candidate.name), asFileName(each.name), index + 1), mismatch.picture);
  }

  void save(const Project& project) const {
    for (const Case& testCase : project.suite.cases)
      saveInputs(testCase, request_.saveFolder);
    for (const auto& [subject, trials] : project.trialsBySubject)
      for (const Trial* trial : trials)
        saveOutputs(*trial, results_, request_.saveFolder);
  }

  /// Records come last, so that an error or a kill before then changes no candidate.
  void judgeAll() {
    std::vector<Judgement> judgements;
    for (Project& project : projects_) {
      judge(project, judgements);
      if (!request_.saveFolder.empty())
        save(project);
    }
    for (Judgement& judgement : judgements)
      keepPictures(report_.candidates.emplace_back(std::move(judgement.report)));
    for (const Judgement& judgement : judgements)
      if (judgement.record)
        workflow::recordValidation(judgement.subject->built, *judgement.record);
  }

  const Request& request_;
  std::list<Project> projects_;
  const Results results_;
  const std::string program_;
  const uint64_t memoryBytes_ = device::memoryBytesFromEnvironment();
  std::optional<HipEngine> hip_;
  std::vector<Job> jobs_;
  Report report_;
  std::mutex progressMutex_;
  size_t ended_ = 0;
};

} // namespace

Report verify(const Request& request) {
  checkRequest(request);
  return Verifier(request, workflow::findCandidates(request.paths)).run();
}

} // namespace drywave::verify
