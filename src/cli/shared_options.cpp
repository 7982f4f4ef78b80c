#include "cli/shared_options.h"

#include "device/options.h"
#include "engine/cuda/card.h"

#include <charconv>

namespace drywave::cli {
namespace {

constexpr unsigned maxThreads = 1024;
constexpr double maxSeconds = 1e9;

double parseSeconds(const std::string& text) {
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || *end != '\0' || !(seconds > 0 && seconds <= maxSeconds))
    throw invalidInput("'{}' is not a positive number of seconds", text);
  return seconds;
}

} // namespace

target::TargetId defaultTarget() { return device::Options().target; }

void declareToolchain(Options& options, std::string& folder) {
  options.value("--toolchain", "DIR", "The ROCm or LLVM installation to use (default: $ROCM_PATH, else the system's)",
                storeIn(folder));
}

void declareVariables(Options& options, workflow::Variables& variables) {
  options
      .value("--var", "NAME=VALUE", "Set one of the recipe's variables",
             [&variables](const std::string& text) {
               const auto [name, value] = splitAssignment(text, "NAME=VALUE");
               variables[name] = value;
             })
      .repeatable();
}

void RunOptions::declare(Options& options) {
  options
      .value("--arch", "TARGET", "The GPU to emulate (default: gfx942)",
             [this](const std::string& name) { arch = target::TargetId::parse(name); })
      .defaultFrom("DRYWAVE_ARCH");
  declareEngine(options, {"auto", "interp", "jit", "cuda"});
}

void RunOptions::declareEngine(Options& options, std::vector<std::string> engines) {
  options.choice("--engine", std::move(engines), "What runs kernels (default: auto)", storeIn(engine))
      .defaultFrom("DRYWAVE_ENGINE");
  options
      .value("--threads", "N", "Host threads that run workgroups (default: one a core)",
             [this](const std::string& count) { threads = parseNumber(count, 1, maxThreads); })
      .defaultFrom("DRYWAVE_THREADS");
  options
      .value("--timeout", "SECONDS", "Stop a kernel that runs for longer than this",
             [this](const std::string& seconds) { timeoutSeconds = parseSeconds(seconds); })
      .defaultFrom("DRYWAVE_TIMEOUT");
  options.choice("--numerics", {"fast", "exact"}, "How matrix products round (default: fast)", storeIn(numerics))
      .defaultFrom("DRYWAVE_NUMERICS");
}

std::map<std::string, std::optional<std::string>> RunOptions::environment() const {
  if (engine == "cuda")
    engine::cuda::Card::requireDriver(); // Better now than as an error of the program's first HIP call.
  std::map<std::string, std::optional<std::string>> variables{{"DRYWAVE_ENGINE", engine},
                                                              {"DRYWAVE_NUMERICS", numerics}};
  if (arch)
    variables["DRYWAVE_ARCH"] = arch->str();
  if (threads != 0)
    variables["DRYWAVE_THREADS"] = std::to_string(threads);
  if (timeoutSeconds != 0)
    variables["DRYWAVE_TIMEOUT"] = fmt::format("{}", timeoutSeconds);
  return variables;
}

void CompileOptions::declare(Options& options) {
  declareToolchain(options, toolchainFolder);
  options.flag("--sycl", "C++ sources are SYCL, which DPC++ compiles", request.sycl);
  options.value("-I", "DIR", "Add a folder to the include path", appendTo(request.includeFolders)).repeatable();
  options.value("-D", "NAME[=VALUE]", "Define a macro", appendTo(request.defines)).repeatable();
  options.choice("-O", {"0", "1", "2", "3", "s", "z"}, "Optimisation level (default: 3)", storeIn(request.optimisation))
      .repeatable();
  options.value("-l", "LIBRARY", "Link a host library", appendTo(request.libraries)).repeatable();
}

std::string CompileOptions::buildToRun(const target::TargetId& target) {
  request.targets = {target};
  request.lineTables = true;
  const toolchain::CachedBuild build = toolchain::compileCached(findToolchain(), request);
  fmt::print(stderr, "{}", build.warnings);
  return build.path;
}

void CompileOptions::declarePtxModule(Options& options) {
  options.value("--module", "N", "Which PTX module of a library, where several define the kernel",
                [this](auto& number) { request.ptx.module = parseNumber(number, 1, UINT32_MAX); });
}

} // namespace drywave::cli
