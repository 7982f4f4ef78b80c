#include "cli/capture_options.h"
#include "cli/launcher.h"
#include "cli/program_options.h"
#include "cli/subcommand.h"

namespace drywave::cli {
namespace {

class Run : public Subcommand {
public:
  void declare(Options& options) override {
    program_.declare(options);
    options.flag("--require-launch", "Fail with status 87 unless some process launched a kernel", requireLaunch_);
    capture_.declare(options);
  }

  int run() override {
    Command command = program_.command("run");
    capture_.begin(command);
    Launcher launcher;
    launcher.run(command);
    if (!capture_.end())
      launcher.noteNothingWasChecked();
    if (requireLaunch_)
      launcher.requireLaunch();
    if (!program_.reportFile.empty())
      writeFile(program_.reportFile, launcher.report(launcher.exitStatus()));
    return launcher.exitStatus();
  }

private:
  ProgramOptions program_;
  CaptureOptions capture_;
  bool requireLaunch_ = false;
};

const Registration<Run> runCommand({.name = "run",
                                    .summary = "Run a HIP or SYCL program on an emulated GPU",
                                    .example = "drywave run examples/matmul.hip\n"
                                               "drywave run --arch gfx1100 -O1 main.hip kernels.hip -- input.txt\n"
                                               "drywave run --sycl examples/heat_sycl.cpp\n"
                                               "drywave run --arch gfx90a --timeout 60 -- ./my_tests"});

} // namespace
} // namespace drywave::cli
