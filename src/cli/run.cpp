#include "cli/capture_options.h"
#include "cli/launcher.h"
#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "device/options.h"

#include <unistd.h>

namespace drywave::cli {
namespace {

class Run : public Subcommand {
public:
  void declare(Options& options) override {
    options.positional("SOURCE", "HIP or C++ files to compile into the program", appendTo(compile_.request.sources))
        .repeatable();
    options.trailing("ARGS", "The program's arguments; without sources, the program itself comes first", arguments_);
    run_.declare(options);
    compile_.declare(options);
    options.value("--report", "FILE", "Write the launches and faults of all processes as JSON", storeIn(reportFile_));
    options.flag("--require-launch", "Fail with status 87 unless some process launched a kernel", requireLaunch_);
    capture_.declare(options);
  }

  int run() override {
    device::parseEngine(run_.engine);
    device::memoryBytesFromEnvironment();
    if (!compile_.request.sources.empty())
      arguments_.insert(arguments_.begin(), compile());
    if (arguments_.empty())
      throw invalidInput("run needs sources to compile, or '--' and a program");
    checkReportFile();

    Command command{arguments_, run_.environment()};
    capture_.begin(command);
    Launcher launcher;
    launcher.run(command);
    if (!capture_.end())
      launcher.noteNothingWasChecked();
    if (requireLaunch_)
      launcher.requireLaunch();
    if (!reportFile_.empty())
      writeFile(reportFile_, launcher.report());
    return launcher.exitStatus();
  }

private:
  std::string compile() {
    toolchain::CompileRequest& request = compile_.request;
    if (const std::string& first = request.sources.front(); isProgram(first))
      throw invalidInput("{0} is a program, not a source; run it with 'drywave run -- {0}'", first);
    request.targets = {run_.arch.value_or(device::Options().target)};
    request.emit = toolchain::Emit::Executable;
    request.lineTables = true;
    const toolchain::CachedBuild build = toolchain::compileCached(compile_.findToolchain(), request);
    std::fputs(build.warnings.c_str(), stderr);
    return build.path;
  }

  static bool isProgram(const std::string& path) {
    return isFile(path) && access(path.c_str(), X_OK) == 0 && !path.substr(path.rfind('/') + 1).contains('.');
  }

  /// Before the run, which may be long.
  void checkReportFile() const {
    const size_t slash = reportFile_.rfind('/');
    if (isFolder(reportFile_) || (slash != reportFile_.npos && !isFolder(reportFile_.substr(0, slash + 1))))
      throw invalidInput("cannot write the report to {}", reportFile_);
  }

  RunOptions run_;
  CompileOptions compile_;
  CaptureOptions capture_;
  std::vector<std::string> arguments_;
  std::string reportFile_;
  bool requireLaunch_ = false;
};

const Registration<Run> registration({.name = "run",
                                      .summary = "Run a HIP program on an emulated GPU",
                                      .example = "drywave run examples/matmul.hip\n"
                                                 "drywave run --arch gfx1100 -O1 main.hip kernels.hip -- input.txt\n"
                                                 "drywave run --arch gfx90a --timeout 60 -- ./my_tests"});

} // namespace
} // namespace drywave::cli
