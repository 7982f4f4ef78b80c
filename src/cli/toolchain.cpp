// The commands that end in a check of a toolchain. Each does what the one before it does, and more.
#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "provision/report.h"
#include "provision/source_build.h"
#include "support/process.h"
#include "support/text.h"

#include <algorithm>
#include <filesystem>
#include <thread>

namespace drywave::cli {
namespace {

using namespace provision;

void showProgress(const std::string& line) { fmt::print(stderr, "drywave: {}\n", line); }

class Checking : public Subcommand {
protected:
  void declareScope(Options& options, const char* whatJobsAre) {
    options
        .value("--arch", "TARGET[,...]", "Check only these targets",
               forEachItem([this](auto& name) { scope.addTarget(name); }))
        .repeatable();
    options
        .value("--language", join(languageNames(), "|"), "Check only these languages",
               forEachItem([this](auto& name) { scope.addLanguage(name); }))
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
    declareVariables(options, variables_);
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
