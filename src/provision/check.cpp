// A trial calls the drywave program as a user would, so it needs no more than the commands that it proves.
#include "provision/check.h"

#include "support/file.h"
#include "support/installation.h"
#include "support/parallel.h"
#include "support/process.h"
#include "toolchain/driver.h"
#include "workflow/document.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

namespace drywave::provision {
namespace {

using namespace toolchain; // For + on lists of arguments.

enum class Form : uint8_t { Kernel, HipProgram, SyclProgram };

struct Sample {
  const char* language;
  const char* file;
  Form form;
};

constexpr auto samples = std::to_array<Sample>({{"hip", "smoke.hip", Form::HipProgram},
                                                {"opencl", "smoke.cl", Form::Kernel},
                                                {"asm", "smoke.S", Form::Kernel},
                                                {"llvm", "smoke.ll", Form::Kernel},
                                                {"ptx", "smoke.ptx", Form::Kernel},
                                                {"sycl", "smoke.cpp", Form::SyclProgram}});

/// What every sample computes.
constexpr unsigned threads = 64;
constexpr uint32_t expectedAt(unsigned index) { return 5 * index + 1; }

struct Stage {
  const char* name;
  Arguments arguments;
};

/// They leave the file "results".
std::vector<Stage> stagesOf(const Sample& sample, const target::TargetId& target, const std::string& folder) {
  const std::string source = installation::dataFile(std::string("smoke/") + sample.file);
  const Arguments chosen = folder.empty() ? Arguments{} : Arguments{"--toolchain", folder};
  const Arguments compile = Arguments{"compile", "--arch", target.str()} + chosen;
  const Arguments onTarget{"--arch", target.str(), "--timeout", "120"};
  const Arguments program{"--require-launch", "--", "./program", "results"};
  switch (sample.form) {
  case Form::HipProgram:
    return {{"compile", compile + Arguments{source, "--emit", "object", "-o", "program.o"}},
            {"link", compile + Arguments{"program.o", "--emit", "exe", "-o", "program"}},
            {"run", Arguments{"run"} + onTarget + program}};
  case Form::SyclProgram:
    return {{"compile", compile + Arguments{"--sycl", source, "--emit", "exe", "-o", "program"}},
            {"run", Arguments{"run"} + onTarget + program}};
  case Form::Kernel:
    break;
  }
  const Arguments macros{fmt::format("-DWAVE_SIZE={}", target->defaultWaveSize()),
                         fmt::format("-DUNIFIED_VGPR_FILE={:d}", target->has(target::Feature::UnifiedVgprFile))};
  const Arguments launch{
      "launch",  "kernel.hsaco",          "--grid", "1",
      "--block", std::to_string(threads), "--arg",  fmt::format("out:results:{}", threads * sizeof(uint32_t))};
  return {{"compile", compile + macros + Arguments{source, "-o", "kernel.hsaco"}}, {"run", launch + onTarget}};
}

/// Empty when they are right.
std::string mistakeIn(const std::string& file) {
  std::array<uint32_t, threads> results{};
  const Bytes bytes = isFile(file) ? readFile(file) : Bytes();
  if (bytes.size() != sizeof results)
    return fmt::format("the results have {} bytes, and should have {}", bytes.size(), sizeof results);
  std::memcpy(results.data(), bytes.data(), sizeof results);
  for (unsigned i = 0; i < threads; ++i)
    if (results[i] != expectedAt(i))
      return fmt::format("thread {} computed {}, and should have computed {}", i, results[i], expectedAt(i));
  return {};
}

void runTrial(Trial& trial, const CheckRequest& request, const std::string& folder) {
  const Sample& sample = *std::ranges::find(samples, trial.language, &Sample::language);
  const Arguments program{request.program.empty() ? installation::program() : request.program};
  const TemporaryFolder scratch;
  for (const Stage& stage : stagesOf(sample, target::TargetId::parse(trial.target), folder)) {
    const ProcessResult result = runProcess({program + stage.arguments, request.environment, scratch.path()});
    if (!result.status.succeeded()) {
      trial.failedAt = stage.name;
      trial.message = result.errors.empty() ? fmt::format("exit status {}", result.status.code)
                                            : result.errors.substr(0, result.errors.find_last_not_of('\n') + 1);
      return;
    }
  }
  trial.message = mistakeIn(scratch / "results");
  trial.failedAt = trial.message.empty() ? "" : "compare";
}

Strings languagesOf(const Installation& installation) {
  Strings languages;
  for (const Sample& sample : samples)
    if (sample.form == Form::SyclProgram ? installation.sycl.has_value() : installation.hasClang)
      languages.emplace_back(sample.language);
  return languages;
}

/// Generic targets are left out: their code runs on the others.
Strings targetsOf(const Installation& installation, Strings& unknown) {
  const std::vector<const target::Target*> known = installation.targets();
  Strings targets;
  for (const target::Target& target : target::allTargets())
    if (!target.isGeneric())
      (std::ranges::count(known, &target) != 0 ? targets : unknown).emplace_back(target.name);
  return targets;
}

void addOnce(Strings& list, const std::string& item) {
  if (std::ranges::count(list, item) == 0)
    list.push_back(item);
}

} // namespace

Strings languageNames() {
  Strings names;
  for (const Sample& sample : samples)
    names.emplace_back(sample.language);
  return names;
}

void CheckScope::addLanguage(const std::string& name) {
  if (std::ranges::count(samples, name, &Sample::language) == 0)
    throw invalidInput("unknown language '{}'{}", name, workflow::suggestFrom(name, languageNames()));
  addOnce(languages, name);
}

void CheckScope::addTarget(const std::string& name) { addOnce(targets, target::TargetId::parse(name).str()); }

bool CheckReport::passed() const {
  return !trials.empty() && std::ranges::all_of(trials, &Trial::passed) &&
         std::ranges::none_of(diagnoses, &Diagnosis::isError);
}

CheckReport check(const CheckRequest& request) {
  const Installation installation = Installation::in(request.folder);
  const CheckScope& scope = request.scope;
  const Strings languages = scope.languages.empty() ? languagesOf(installation) : scope.languages;
  CheckReport report{installation.root, installation.version()};
  for (const std::string& target :
       scope.targets.empty() ? targetsOf(installation, report.unknownTargets) : scope.targets)
    for (const std::string& language : languages)
      report.trials.push_back({language, target});
  report.diagnoses = diagnose(installation, languages);

  std::mutex mutex;
  size_t ended = 0;
  forEachInParallel(report.trials.size(), scope.jobs, [&](size_t i) {
    Trial& trial = report.trials[i];
    runTrial(trial, request, request.folder.empty() ? "" : installation.root);
    const std::scoped_lock lock(mutex);
    request.progress(fmt::format("[{}/{}] {} on {}: {}", ++ended, report.trials.size(), trial.language, trial.target,
                                 trial.passed() ? "passed" : "failed to " + trial.failedAt));
  });
  return report;
}

} // namespace drywave::provision
