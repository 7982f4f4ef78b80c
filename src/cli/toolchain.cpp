#include "cli/assignment.h"
#include "cli/subcommand.h"
#include "inspect/json_writer.h"
#include "provision/source_build.h"
#include "support/process.h"
#include "support/text.h"
#include "support/words.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <thread>

namespace drywave::cli {
namespace {

using namespace provision;
using inspect::JsonWriter;

void showProgress(const std::string& line) { fmt::print(stderr, "drywave: {}\n", line); }

class List : public Subcommand {
public:
  void declare(Options& options) override { options.flag("--json", "Print the list as JSON", json_); }

  int run() override {
    const Survey found = survey();
    for (const std::string& problem : found.problems)
      showProgress("warning: " + problem);
    json_ ? printJson(found) : printText(found);
    return Success;
  }

private:
  static void printText(const Survey& found) {
    for (const Installation& each : found.installations) {
      fmt::print("{} ({}{})\n", each.root, each.kind(), each.root == found.defaultRoot ? ", the default" : "");
      const auto row = [](const char* name, const std::string& value) {
        fmt::print("  {:<18}{}\n", name, value.empty() ? "none" : printable(value));
      };
      row("compiler", each.version());
      if (each.hasClang)
        row("HIP headers", each.parts.hipRoot.empty() ? "" : each.hipVersion() + " in " + each.parts.hipRoot);
      row("device libraries", each.parts.deviceLibraries);
    }
  }

  static void printJson(const Survey& found) {
    JsonWriter json;
    json.objects("toolchains", found.installations, [&](const Installation& each) {
      const auto textOrNull = [&](const char* key, const std::string& value) {
        value.empty() ? json.null(key) : json.text(key, value);
      };
      json.text("root", each.root);
      json.text("kind", each.kind());
      json.flag("default", each.root == found.defaultRoot);
      json.text("compiler", each.compiler());
      json.text("version", each.version());
      json.flag("sycl", each.sycl.has_value());
      textOrNull("hipRoot", each.parts.hipRoot);
      textOrNull("hipVersion", each.hipVersion());
      textOrNull("deviceLibraries", each.parts.deviceLibraries);
    });
    json.texts("problems", found.problems);
    json.finish();
  }

  bool json_ = false;
};

void printTrials(const std::vector<Trial>& trials) {
  const auto columns = std::ranges::count(trials, trials.front().target, &Trial::target);
  const auto printRow = [&](std::string line, std::span<const Trial> cells, auto textOf) {
    for (const Trial& trial : cells)
      line += fmt::format("{:<9}", textOf(trial));
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  };
  printRow(std::string(17, ' '), std::span(trials).first(columns), [](const Trial& trial) { return trial.language; });
  for (size_t i = 0; i < trials.size(); i += columns)
    printRow(fmt::format("{:<16} ", trials[i].target), std::span(trials).subspan(i, columns),
             [](const Trial& trial) { return trial.passed() ? "passed" : "FAILED"; });

  // One cause tends to fail a language on every target.
  std::set<std::string> shown;
  for (const Trial& trial : trials)
    if (!trial.passed() && shown.insert(trial.language + trial.failedAt).second)
      fmt::print("\n{} on {} failed to {}:\n  {}\n", trial.language, trial.target, trial.failedAt,
                 join(split(trial.message, '\n'), "\n  "));
}

/// What the commands that end in a check have in common.
class Checking : public Subcommand {
protected:
  void declareScope(Options& options, const char* whatJobsAre) {
    const auto each = [this](auto add) {
      return [this, add](const std::string& list) {
        for (const std::string& name : split(list, ','))
          (scope.*add)(name);
      };
    };
    options.value("--arch", "TARGET[,...]", "Check only these targets", each(&CheckScope::addTarget)).repeatable();
    options
        .value("--language", join(languageNames(), "|"), "Check only these languages", each(&CheckScope::addLanguage))
        .repeatable();
    options.value("-j,--jobs", "N", fmt::format("{} that run at once (default: one a core)", whatJobsAre),
                  storeJobsIn(scope.jobs));
    options.flag("--json", "Print the report as JSON", json_);
  }

  /// Prints the report, and returns the exit status.
  int conclude(const Packed& result) const {
    json_ ? printJson(result) : printText(result);
    return result.report.passed() ? Success : Failure;
  }

  CheckScope scope;

private:
  static void printText(const Packed& result) {
    const CheckReport& report = result.report;
    if (!report.trials.empty()) {
      fmt::print("{}: {}\n\n", result.archive.empty() ? report.root : result.archive, printable(report.version));
      printTrials(report.trials);
    }
    if (!report.unknownTargets.empty())
      fmt::print("\nThe compiler does not know {}.\n", join(report.unknownTargets));
    for (const Diagnosis& diagnosis : report.diagnoses)
      fmt::print("\n{}: {} [{}]\n  remedy: {}\n", diagnosis.isError ? "error" : "warning", diagnosis.problem,
                 diagnosis.name, diagnosis.remedy);
    fmt::print("\n{} of {} passed{}\n", std::ranges::count_if(report.trials, &Trial::passed),
               counted(report.trials.size(), "trial"),
               result.archive.empty() || report.passed() ? "" : "; the archive stays, but without CHECKS-PASSED");
  }

  static void printJson(const Packed& result) {
    const CheckReport& report = result.report;
    JsonWriter json;
    if (result.archive.empty()) {
      json.text("root", report.root);
    } else {
      json.text("archive", result.archive);
      json.text("sha256", result.sha256);
    }
    json.text("version", report.version);
    json.flag("passed", report.passed());
    json.objects("trials", report.trials, [&](const Trial& trial) {
      json.text("language", trial.language);
      json.text("target", trial.target);
      trial.passed() ? json.null("failedAt") : json.text("failedAt", trial.failedAt);
      json.text("message", trial.message);
    });
    json.texts("unknownTargets", report.unknownTargets);
    json.objects("diagnoses", report.diagnoses, [&](const Diagnosis& diagnosis) {
      json.text("name", diagnosis.name);
      json.text("severity", diagnosis.isError ? "error" : "warning");
      json.text("problem", diagnosis.problem);
      json.text("remedy", diagnosis.remedy);
    });
    json.finish();
  }

  bool json_ = false;
};

constexpr const char* pathHelp = "The toolchain's folder (default: the one that drywave compiles with)";

class CheckToolchain : public Checking {
public:
  void declare(Options& options) override {
    options.positional("PATH", pathHelp, storeIn(folder_));
    declareScope(options, "Trials");
  }

  int run() override { return conclude({.report = check({folder_, scope, showProgress})}); }

private:
  std::string folder_;
};

class Packing : public Checking {
protected:
  void declareOutput(Options& options) {
    options.value("-o,--output", "OUT", "A folder, or the archive: .tar.gz, .tar.zst or .tar", storeIn(request_.output))
        .required();
    options.value("--level", "N", "The compression level (default: 1 for gzip, 3 for zstd)",
                  [this](const std::string& level) { request_.level = parseNumber(level, 1, 19); });
    options
        .choice("--without", {"drywave", "sysroot"}, "Leave this part out",
                [this](const std::string& part) {
                  (part == "drywave" ? request_.withDrywave : request_.withSysroot) = false;
                })
        .repeatable();
  }

  PackRequest& request() {
    request_.scope = scope;
    return request_;
  }

private:
  PackRequest request_{.progress = showProgress};
};

class PackToolchain : public Packing {
public:
  void declare(Options& options) override {
    options.positional("PATH", pathHelp, storeIn(request().folder));
    declareOutput(options);
    options.flag("--whole", "Pack all of the folder, and not only what compiles kernels", request().isWhole);
    declareScope(options, "Trials");
  }

  int run() override { return conclude(pack(request())); }
};

class BuildToolchain : public Packing {
public:
  void declare(Options& options) override {
    options.positional("RECIPE", "A toolchain's recipe, or intel-llvm for the one that drywave has", storeIn(recipe_))
        .required();
    declareOutput(options);
    options.value("--work", "DIR", "The folder for the source and the build (default: toolchain-work)", storeIn(work_));
    options
        .value("--var", "NAME=VALUE", "Set one of the recipe's variables",
               [this](const std::string& text) {
                 const auto [name, value] = splitAssignment(text, "NAME=VALUE");
                 variables_[name] = value;
               })
        .repeatable();
    options.flag("--install-deps", "Install the packages that the recipe needs, with apt", installsPackages_);
    options.flag("--dry-run", "Only print the steps", isDryRun_);
    declareScope(options, "Compilers");
  }

  int run() override {
    const WorkFolders work(std::filesystem::weakly_canonical(std::filesystem::absolute(work_)));
    const unsigned jobs = scope.jobs != 0 ? scope.jobs : std::max(1U, std::thread::hardware_concurrency());
    const Recipe recipe = Recipe::read(recipe_, variables_, work, jobs);
    provideDependencies(recipe, installsPackages_ && !isDryRun_, showProgress);
    if (!isDryRun_)
      return conclude(buildFromSource(recipe, work, request()));
    for (const Step& step : recipe.steps)
      fmt::print("{}: {}\n", step.name,
                 step.arguments.empty() ? recipe.url + ' ' + recipe.commit : Command{step.arguments}.toString());
    return Success;
  }

private:
  std::string recipe_, work_ = "toolchain-work";
  workflow::Variables variables_;
  bool installsPackages_ = false, isDryRun_ = false;
};

const Registration<List> listing({.name = "toolchain list",
                                  .summary = "List the ROCm, clang and DPC++ installations on this machine",
                                  .example = "drywave toolchain list"});
const Registration<CheckToolchain>
    checking({.name = "toolchain check",
              .summary = "Compile, link and run each language for each target, and say what is amiss",
              .example = "drywave toolchain check\n"
                         "drywave toolchain check /opt/rocm --arch gfx942,gfx1100 --language hip"});
const Registration<PackToolchain>
    packing({.name = "toolchain pack",
             .summary = "Write a relocatable tarball of a toolchain with drywave, and check it",
             .example = "drywave toolchain pack -o out\n"
                        "drywave toolchain pack /opt/rocm -o rocm.tar.zst --without drywave"});
const Registration<BuildToolchain>
    building({.name = "toolchain build",
              .summary = "Build a toolchain from source, then pack and check it",
              .example = "drywave toolchain build intel-llvm -o out --work /scratch/llvm --jobs 32"});

} // namespace
} // namespace drywave::cli
