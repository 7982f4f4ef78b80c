#include "cli/launcher.h"
#include "cli/program_options.h"
#include "cli/subcommand.h"
#include "profile/profiler.h"
#include "profile/report.h"

namespace drywave::cli {
namespace {

class Profile : public Subcommand {
public:
  void declare(Options& options) override {
    options.value("-o,--output", "DIR", "Also write profile.html, profile.json and coverage.info there",
                  storeIn(folder_));
    program_.declare(options);
  }

  int run() override {
    Command command = program_.command("profile");
    if (!folder_.empty())
      createFolder(folder_); // Better to fail now than after the run.
    const TemporaryFolder counts;
    command.environment[profile::Profiler::variable] = counts.path();
    Launcher launcher;
    launcher.run(command);

    const profile::Profile profile = profile::collectProfiles(counts.path());
    if (profile.kernels.empty()) {
      fmt::print(stderr, "drywave: no kernel was launched, so there is no profile\n");
      launcher.noteNothingWasChecked();
    } else {
      fmt::print(stderr, "{}", summaryOf(profile));
    }
    if (!folder_.empty())
      writeReports(profile, folder_);
    if (!program_.reportFile.empty())
      writeFile(program_.reportFile, launcher.report(launcher.exitStatus()));
    return launcher.exitStatus();
  }

private:
  std::string folder_;
  ProgramOptions program_;
};

const Registration<Profile>
    profileCommand({.name = "profile",
                    .summary = "Count instructions, lane use, coalescing, bank conflicts and coverage",
                    .example = "drywave profile examples/matmul.hip\n"
                               "drywave profile --arch gfx1100 -o profile -- ./my_tests"});

} // namespace
} // namespace drywave::cli
