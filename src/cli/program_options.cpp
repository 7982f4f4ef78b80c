#include "cli/program_options.h"

#include "cli/launcher.h"
#include "cli/outputs.h"
#include "device/options.h"
#include "support/file.h"
#include "support/number.h"
#include "toolchain/sycl.h"

#include <unistd.h>

namespace drywave::cli {
namespace {

bool isProgram(const std::string& path) {
  return isFile(path) && access(path.c_str(), X_OK) == 0 && !path.substr(path.rfind('/') + 1).contains('.');
}

/// For a program that DPC++ has built without drywave, or that came with it.
void useSyclInstallation(const toolchain::SyclCompiler& compiler, Command& command) {
  const auto append = [&](const char* variable, const std::string& folder) {
    const std::optional<std::string> present = environmentVariable(variable);
    command.environment[variable] = present ? *present + ':' + folder : folder;
  };
  append("PATH", compiler.programFolder());
  append("LD_LIBRARY_PATH", compiler.libraryFolder());
  std::string& program = command.arguments.front();
  if (!program.contains('/') && isFile(compiler.programFolder() + '/' + program))
    program = compiler.programFolder() + '/' + program;
}

} // namespace

void ProgramOptions::declare(Options& options) {
  options.positional("SOURCE", "HIP, SYCL or C++ files to compile into the program", appendTo(compile.request.sources))
      .repeatable();
  options.trailing("ARGS", "The program's arguments; without sources, the program itself comes first", arguments);
  run.declare(options);
  options
      .value("--devices", "N", "How many GPUs the program finds (default: 1)",
             [this](const std::string& count) { devices = std::to_string(parseNumber(count, 1, device::maxDevices)); })
      .defaultFrom("DRYWAVE_DEVICES");
  options
      .value("--memory", "SIZE",
             "The memory of each, as in 512M or 16G (default: the product's, or the host's if less)",
             [this](const std::string& size) {
               device::parseMemorySize(size);
               memory = size;
             })
      .defaultFrom("DRYWAVE_MEMORY");
  options.flag("--translate", "Translate the code of programs and libraries that lack the target", translate);
  compile.declare(options);
  options.value("--report", "FILE", "Write the launches and faults of all processes as JSON", storeIn(reportFile));
}

Command ProgramOptions::command(std::string_view subcommand) {
  if (!reportFile.empty())
    checkOutput(reportFile, compile.request.sources);
  Command command{arguments, run.environment()};
  if (translate)
    translateAtLoadTime(command);
  if (!devices.empty())
    command.environment["DRYWAVE_DEVICES"] = devices;
  if (!memory.empty())
    command.environment["DRYWAVE_MEMORY"] = memory;
  if (const std::vector<std::string>& sources = compile.request.sources; !sources.empty()) {
    if (isProgram(sources.front()))
      throw invalidInput("{0} is a program, not a source; run it with 'drywave {1} -- {0}'", sources.front(),
                         subcommand);
    compile.request.emit = toolchain::Emit::Executable;
    command.arguments.insert(command.arguments.begin(), compile.buildToRun(run.target()));
  }
  if (command.arguments.empty())
    throw invalidInput("{} needs sources to compile, or '--' and a program", subcommand);
  if (compile.request.sycl && compile.request.sources.empty())
    useSyclInstallation(toolchain::syclCompilerOf(compile.findToolchain()), command);
  return command;
}

} // namespace drywave::cli
