#include "check/code/tools.h"
#include "check/code/whole_file.h"
#include "cli/check_options.h"
#include "cli/launcher.h"
#include "cli/outputs.h"
#include "cli/program_options.h"
#include "cli/subcommand.h"
#include "toolchain/source.h"

namespace drywave::cli {
namespace {

class Check : public Subcommand {
public:
  void declare(Options& options) override {
    options.value("--tool", "TOOL[,...]", "Some of memory, init, race, sync, wait and hazard (default: all)",
                  [this](auto& names) { tools_ = check::ToolSet::parse(names); });
    options.value("--static", "FILE", "Apply wait and hazard to all of a file's code, and run nothing", storeIn(file_));
    options
        .value("--kernel", "NAME", "Only this kernel, by its mangled or plain name or a pattern with *",
               appendTo(check_.chosen.kernels))
        .repeatable();
    options.flag("--leaks", "Also report the allocations that are never freed", check_.chosen.leaks);
    options.flag("--json", "With --static, print the report to standard output", json_);
    check_.declare(options);
    program_.declare(options);
  }

  int run() override { return file_.empty() ? checkProgram() : checkFile(); }

private:
  int checkProgram() {
    check::Options& chosen = check_.chosen;
    chosen.tools = tools_.value_or(check::ToolSet::all());
    if (json_)
      throw invalidInput("standard output is the program's; use --report FILE for JSON");
    if (chosen.leaks && !chosen.tools.has(check::Tool::Memory))
      throw invalidInput("--leaks needs the memory tool");

    Command command = program_.command("check");
    command.environment.merge(chosen.environment());
    Launcher launcher;
    launcher.run(command);
    const check::Report report = launcher.checkReport(chosen);
    const int status = check_.conclude(report, launcher.exitStatus());
    if (!program_.reportFile.empty())
      writeFile(program_.reportFile, launcher.report(status, &report));
    return status;
  }

  int checkFile() {
    check::Options& chosen = check_.chosen;
    chosen.tools = tools_.value_or(check::codeTools);
    for (const check::Tool tool : check::allTools)
      if (chosen.tools.has(tool) && !check::codeTools.has(tool))
        throw invalidInput("--static has only the tools {}; {} needs a run", check::codeTools.str(), nameOf(tool));
    if (!program_.compile.request.sources.empty() || chosen.leaks || chosen.scheduleSeed)
      throw invalidInput("--static takes one file and runs nothing, so it has no sources, --leaks or --schedule-seed");
    if (!program_.reportFile.empty())
      checkOutput(program_.reportFile, {&file_, 1});

    const std::optional<target::TargetId>& arch = program_.run.arch;
    const check::Report report =
        check::checkFile(codeFile(), arch ? std::vector{arch->str()} : std::vector<std::string>(), chosen,
                         program_.run.threads, check::printFinding);
    if (json_)
      fmt::print("{}\n", report.json());
    if (!program_.reportFile.empty())
      writeFile(program_.reportFile, report.json() + '\n');
    return check_.conclude(report, Success);
  }

  /// What follows "--" is for the compiler here, as in `launch`.
  std::string codeFile() {
    if (!toolchain::isDeviceSource(file_)) {
      if (!program_.arguments.empty())
        throw invalidInput("{} is not a source, so nothing takes what follows '--'", file_);
      return file_;
    }
    program_.compile.request.sources = {file_};
    program_.compile.request.flags = program_.arguments;
    return program_.compile.buildToRun(program_.run.target());
  }

  std::optional<check::ToolSet> tools_;
  std::string file_;
  bool json_ = false;
  CheckOptions check_;
  ProgramOptions program_;
};

const Registration<Check>
    checkCommand({.name = "check",
                  .summary = "Find bad accesses, races, deadlocks, and missing waits and wait states",
                  .example = "drywave check examples/reduction.hip\n"
                             "drywave check --tool memory,race --sarif check.sarif -- ./my_tests\n"
                             "drywave check --static gemm.hsaco"});

} // namespace
} // namespace drywave::cli
