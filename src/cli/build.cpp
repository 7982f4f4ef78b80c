#include "workflow/build.h"

#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "support/text.h"

#include <set>

namespace drywave::cli {
namespace {

using workflow::CandidateReport;
using Status = CandidateReport::Status;

class Build : public Subcommand {
public:
  void declare(Options& options) override {
    workflow::Selection& selection = request_.selection;
    options.positional("RECIPE", "The recipe, or its folder (default: drywave.toml)", storeIn(recipe_));
    options.value("-o,--output", "DIR", "The folder that takes the candidates", storeIn(request_.folder)).required();
    options.value("--arch", "TARGET[,...]", "Only these of the recipe's targets", appendEachTo(selection.targets))
        .repeatable();
    options
        .value("--set", "AXIS=VALUE[,...]", "Only these values of an axis, and the controls",
               [&selection](const std::string& text) {
                 const auto [axis, values] = splitAssignment(text, "AXIS=VALUE");
                 appendEachTo(selection.values[axis])(values);
               })
        .repeatable();
    options.flag("--defaults", "Only each target's default variant", selection.onlyDefaults);
    declareVariables(options, variables_);
    options.value("-j,--jobs", "N", "Compilers that run at once (default: one a core)", storeJobsIn(request_.jobs));
    declareToolchain(options, toolchain_);
    options.flag("--json", "Print a report as JSON, in place of the candidates' folders", json_);
  }

  int run() override {
    const workflow::Recipe recipe = workflow::Recipe::read(recipe_, variables_);
    request_.onProgress = [this](const auto&... progress) { show(progress...); };
    const workflow::BuildReport report = workflow::build(toolchain::Toolchain::find(toolchain_), recipe, request_);
    fmt::print(stderr, "drywave: {} built, {} up to date, {} failed\n", report.count(Status::Built),
               report.count(Status::UpToDate), report.count(Status::Failed));
    if (json_)
      fmt::print("{}", report.json());
    for (const CandidateReport& candidate : report.candidates)
      if (!json_ && candidate.status != Status::Failed)
        fmt::print("{}\n", candidate.folder);
    return report.count(Status::Failed) == 0 ? Success : Failure;
  }

private:
  void show(const CandidateReport& candidate, size_t ended, size_t total) {
    const bool hasLogs = candidate.status == Status::Failed && !candidate.folder.empty();
    fmt::print(stderr, "[{}/{}] {} {}{}\n", ended, total, nameOf(candidate.status), candidate.name,
               hasLogs ? ", logs in " + candidate.folder : "");
    showOnce(candidate.warnings);
    for (const std::string& problem : candidate.problems)
      showOnce(problem + '\n');
  }

  /// One slip in a source draws the same words from every candidate.
  void showOnce(const std::string& message) {
    if (shown_.insert(message).second)
      fmt::print(stderr, "{}", message);
  }

  std::string recipe_ = "drywave.toml";
  std::string toolchain_;
  workflow::Variables variables_;
  workflow::BuildRequest request_;
  bool json_ = false;
  std::set<std::string> shown_;
};

const Registration<Build> buildCommand({
    .name = "build",
    .summary = "Build a recipe's kernels for each of its targets and variants",
    .example = "drywave build -o out\n"
               "drywave build kernels/drywave.toml -o out --arch gfx1101 --set exchange=lds --var TILE=32",
});

} // namespace
} // namespace drywave::cli
