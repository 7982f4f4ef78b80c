#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "support/process.h"
#include "target/target.h"
#include "toolchain/hip_support.h"

#include <filesystem>

namespace drywave::cli {
namespace {

void printExport(std::string_view name, std::string_view value, std::string_view rest = {}) {
  std::string quoted;
  for (const char letter : value)
    quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  fmt::print("export {}='{}'{}\n", name, quoted, rest);
}

class Env : public Subcommand {
public:
  void declare(Options& options) override {
    options.value("--arch", "TARGET", "The GPU to build for and to emulate (default: gfx942)",
                  [this](const std::string& name) { arch_ = target::TargetId::parse(name).str(); });
    declareToolchain(options, toolchain_);
  }

  int run() override {
    toolchain::Toolchain::find(toolchain_); // Fails now, and not in the middle of a build.
    const std::string standIn = toolchain::standInFolder();
    const std::string real = toolchain_.empty() ? environmentVariable("ROCM_PATH").value_or("") : toolchain_;
    if (!real.empty() && !toolchain::isStandIn(real))
      printExport("DRYWAVE_ROCM_PATH", std::filesystem::absolute(real).string());
    if (!arch_.empty())
      printExport("DRYWAVE_ARCH", arch_);
    printExport("ROCM_PATH", standIn);
    printExport("HIP_PATH", standIn);
    printExport("PATH", standIn + "/bin", ":\"$PATH\"");
    printExport("CMAKE_PREFIX_PATH", standIn, "\"${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}\"");
    return Success;
  }

private:
  std::string arch_, toolchain_;
};

const Registration<Env> envCommand({.name = "env",
                                    .summary = "Print the shell settings that let HIP projects build without ROCm",
                                    .example = "drywave env --arch gfx1100 > hip.sh"});

} // namespace
} // namespace drywave::cli
