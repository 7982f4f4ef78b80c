// A candidate is named after its inputs, and only the preprocessor knows them all. So a build has two rounds over all
// modules of all candidates: the first finds what each would read, and the second compiles the modules of those
// candidates whose names are new. Whoever finishes a candidate's last module publishes it.
#include "workflow/build.h"

#include "support/checksum.h"
#include "support/parallel.h"
#include "support/process.h"
#include "support/text.h"
#include "workflow/module_job.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <filesystem>
#include <mutex>

namespace drywave::workflow {
namespace {

namespace fs = std::filesystem;
using Status = CandidateReport::Status;

constexpr size_t hashDigitsInName = 8;

/// The first line that git prints in the folder. Nothing when it is not installed, or a path is in no repository.
std::optional<std::string> askGit(const std::string& folder, Strings arguments) {
  if (!findProgram("git"))
    return {};
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "--literal-pathspecs"});
  const ProcessResult result = runProcess({arguments, {}, folder});
  return result.status.succeeded() ? std::optional(split(result.output, '\n').front()) : std::nullopt;
}

Strings flagsInCommon(const std::vector<ModuleInfo>& modules) {
  Strings flags = modules.front().flags;
  for (const ModuleInfo& module : modules)
    std::erase_if(flags, [&](const std::string& flag) { return std::ranges::count(module.flags, flag) == 0; });
  return flags;
}

struct Candidate {
  explicit Candidate(CandidatePlan candidatePlan) : plan(std::move(candidatePlan)) {}

  CandidatePlan plan;
  std::deque<ModuleJob> modules; ///< Empty once the candidate has ended.
  std::atomic<size_t> modulesLeft = 0;
  std::string inputHash;
  CandidateReport report;
};

class Builder {
public:
  Builder(const toolchain::Toolchain& toolchain, const Recipe& recipe, const BuildRequest& request,
          std::vector<CandidatePlan> plans)
      : toolchain_(toolchain), recipe_(recipe), request_(request), compiler_(toolchain::identify(toolchain)),
        commit_(askGit(recipe.folder, {"rev-parse", "HEAD"}).value_or("")), store_(request.folder) {
    for (CandidatePlan& plan : plans)
      add(std::move(plan));
  }

  BuildReport run() {
    runRound(&ModuleJob::scan, &Builder::lookUp);
    runRound(&ModuleJob::compile, &Builder::publish);
    BuildReport report;
    for (const Candidate& candidate : candidates_)
      report.candidates.push_back(candidate.report);
    try {
      store_.recordLatestBuild(report.record(fs::proximate(recipe_.path, request_.folder)));
    } catch (const Error& error) {
      throw toolchain::BuildFailure(error.what());
    }
    return report;
  }

private:
  void add(CandidatePlan plan) {
    Candidate& candidate = candidates_.emplace_back(std::move(plan));
    for (const ModulePlan& module : candidate.plan.modules)
      if (candidate.modules.emplace_back(toolchain_, recipe_, candidate.plan, module).isSycl() && !syclCompiler_)
        syclCompiler_ = toolchain::identifySycl(toolchain_);
    const Combination& combination = candidate.plan.combination;
    candidate.report = {.architecture = combination.target.str(), .isControl = combination.isControl};
    for (size_t i = 0; i < combination.values.size(); ++i)
      candidate.report.variant.emplace_back(recipe_.axes()[i].key, combination.values[i]->key);
  }

  /// Takes `step` for each module of each open candidate, and `conclusion` for a candidate after its last module.
  void runRound(void (ModuleJob::*step)(), void (Builder::*conclusion)(Candidate&)) {
    std::vector<std::pair<Candidate*, ModuleJob*>> work;
    for (Candidate& candidate : candidates_) {
      candidate.modulesLeft = candidate.modules.size();
      for (ModuleJob& module : candidate.modules)
        work.emplace_back(&candidate, &module);
    }
    forEachInParallel(work.size(), request_.jobs, [&](size_t i) {
      const auto [candidate, module] = work[i];
      (module->*step)();
      if (--candidate->modulesLeft == 0)
        conclude(*candidate, conclusion);
    });
  }

  void conclude(Candidate& candidate, void (Builder::*conclusion)(Candidate&)) {
    Strings& problems = candidate.report.problems;
    for (const ModuleJob& module : candidate.modules)
      problems.insert(problems.end(), module.problems().begin(), module.problems().end());
    try {
      if (problems.empty())
        (this->*conclusion)(candidate);
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
    if (!problems.empty())
      fail(candidate);
  }

  std::string hashInputs(const Candidate& candidate) const {
    const CandidatePlan& plan = candidate.plan;
    Hasher hash;
    hash.add(BuildInfo::formatVersion).add(compiler_.hash).add(candidate.report.architecture);
    hash.add(plan.combination.isControl).add(plan.info.numerics).add(plan.info.experimental);
    for (const auto& [axis, value] : candidate.report.variant)
      hash.add("axis").add(axis).add(value);
    for (const auto& [axis, value] : namedDefaults(recipe_, plan.combination.target))
      hash.add("default").add(axis).add(value);
    for (const auto& [name, value] : recipe_.variables)
      hash.add("var").add(name).add(value);
    for (const KernelRule& rule : plan.rules)
      hash.add("kernel").add(rule.name).add(rule.limits.str());
    for (const ModuleJob& module : candidate.modules)
      module.addInputsTo(hash.add(module.isSycl() ? syclCompiler_->hash : "module"));
    return hash.digest();
  }

  void lookUp(Candidate& candidate) {
    candidate.inputHash = hashInputs(candidate);
    candidate.report.name = candidate.plan.combination.label() + '-' + candidate.inputHash.substr(0, hashDigitsInName);
    if (store_.holds(candidate.report.name, candidate.inputHash))
      succeed(candidate, Status::UpToDate);
  }

  /// A misspelt kernel would otherwise go without its cap, unnoticed.
  static void checkEachRuleIsMet(const Candidate& candidate) {
    std::vector<KernelUse> kernels;
    for (const ModuleJob& module : candidate.modules)
      kernels.insert(kernels.end(), module.info().kernels.begin(), module.info().kernels.end());
    for (const KernelRule& rule : candidate.plan.rules)
      if (std::ranges::none_of(candidate.modules, [&](auto& module) { return module.rulesMet().contains(rule.name); }))
        throw rule.tables.front()->error("'{}' is not one of the kernels that were built{}", rule.name,
                                         suggestFrom(rule.name, plainNamesOf(kernels)));
  }

  BuildInfo describe(const Candidate& candidate, const Files& files) const {
    const toolchain::CompilerIdentity& compiler =
        std::ranges::any_of(candidate.modules, &ModuleJob::isSycl) ? *syclCompiler_ : compiler_;
    BuildInfo info{.architecture = candidate.report.architecture,
                   .variant = candidate.report.variant,
                   .defaultVariant = namedDefaults(recipe_, candidate.plan.combination.target),
                   .isControl = candidate.report.isControl,
                   .experimental = candidate.plan.info.experimental,
                   .numerics = candidate.plan.info.numerics,
                   .compiler = compiler.path,
                   .compilerVersion = compiler.version,
                   .variables = recipe_.variables,
                   .commit = commit_,
                   .inputHash = candidate.inputHash,
                   .drywaveVersion = DRYWAVE_VERSION};
    std::set<std::string> sidecars;
    std::map<std::string, std::string> sources;
    for (const ModuleJob& module : candidate.modules) {
      info.modules.push_back(module.info());
      sidecars.merge(module.sidecars());
      for (const auto& [path, hash] : module.inputs())
        if (!path.starts_with('/') || path == module.info().source)
          sources[fs::path(path).lexically_normal()] = hash;
    }
    info.flags = flagsInCommon(info.modules);
    for (const std::string& name : sidecars)
      info.sidecars.push_back({name, sha256Of(asBytes(files.at(name)))});

    Strings status{"status", "--porcelain", "--ignored", "--", fs::path(recipe_.path).filename()};
    for (const auto& [path, hash] : sources) {
      info.sources.push_back({path, hash});
      status.push_back(path);
    }
    info.hasUncommittedChanges = !commit_.empty() && !askGit(recipe_.folder, status).value_or("outside").empty();
    return info;
  }

  void publish(Candidate& candidate) {
    checkEachRuleIsMet(candidate);
    Files files;
    for (const ModuleJob& module : candidate.modules) {
      module.addLogsTo(files);
      module.addCodeTo(files);
      candidate.report.warnings += module.warnings();
    }
    std::string info = describe(candidate, files).json();
    files[std::string(BuildInfo::fileName)] = std::move(info);
    store_.publish(candidate.report.name, files);
    succeed(candidate, Status::Built);
  }

  void succeed(Candidate& candidate, Status status) {
    store_.forgetFailure(candidate.plan.combination.label());
    candidate.report.folder = store_.pathOf(candidate.report.name);
    end(candidate, status);
  }

  void fail(Candidate& candidate) {
    CandidateReport& report = candidate.report;
    report.name = candidate.plan.combination.label();
    Files files{{"failure.log", join(report.problems, "\n") + '\n'}};
    for (const ModuleJob& module : candidate.modules)
      module.addLogsTo(files);
    try {
      report.folder = store_.keepFailure(report.name, files);
    } catch (const Error& error) {
      report.problems.emplace_back(error.within("the logs are lost").what());
    }
    end(candidate, Status::Failed);
  }

  void end(Candidate& candidate, Status status) {
    candidate.report.status = status;
    candidate.modules.clear();
    const std::scoped_lock lock(progressMutex_);
    if (request_.onProgress)
      request_.onProgress(candidate.report, ++ended_, candidates_.size());
  }

  const toolchain::Toolchain& toolchain_;
  const Recipe& recipe_;
  const BuildRequest& request_;
  const toolchain::CompilerIdentity compiler_;
  std::optional<toolchain::CompilerIdentity> syclCompiler_; ///< If any module needs it.
  const std::string commit_;
  const Store store_;
  std::deque<Candidate> candidates_;
  std::mutex progressMutex_;
  size_t ended_ = 0;
};

} // namespace

BuildReport build(const toolchain::Toolchain& toolchain, const Recipe& recipe, const BuildRequest& request) {
  std::vector<CandidatePlan> plans;
  for (const Combination& combination : selectCombinations(recipe, request.selection))
    plans.push_back(planCandidate(recipe, combination));
  return Builder(toolchain, recipe, request, std::move(plans)).run();
}

} // namespace drywave::workflow
