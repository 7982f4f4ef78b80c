#include "toolchain/capabilities.h"

#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace drywave::toolchain {

std::string versionOf(const std::string& compiler) {
  const ProcessResult result = runProcess({{compiler, "--version"}});
  if (!result.status.succeeded())
    throw invalidInput("{} does not start: {}", compiler, split(result.errors, '\n').front());
  return split(result.output, '\n').front();
}

std::vector<const target::Target*> compilableTargets(const Toolchain& toolchain) {
  const ProcessResult result =
      runProcess({{toolchain.compiler, "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"}});
  const std::string list = result.output + result.errors;
  std::vector<const target::Target*> targets;
  for (const target::Target& target : target::allTargets())
    if (list.contains(fmt::format("\t{}\n", target.name)))
      targets.push_back(&target);
  if (targets.empty())
    throw invalidInput("{} compiles for none of drywave's targets", toolchain.compiler);
  return targets;
}

} // namespace drywave::toolchain
