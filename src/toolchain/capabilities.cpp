#include "toolchain/capabilities.h"

#include "support/error.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/packed.h"

namespace drywave::toolchain {

std::string compilerIn(const std::string& root) {
  for (const char* folder : {"lib/llvm/bin", "llvm/bin", "bin"})
    for (const char* name : {"clang-22", "clang", "clang++", "amdclang", "amdclang++"})
      if (std::string path = fmt::format("{}/{}/{}", root, folder, name); isFile(path))
        return path;
  return {};
}

std::string ownCompiler() {
  if (packed::isRoot(installation::root()))
    return compilerIn(installation::root());
  if (const std::string builtWith = DRYWAVE_LLVM_PROGRAMS "/clang"; isFile(builtWith))
    return builtWith;
  if (std::optional<std::string> found = findProgram("clang-22"))
    return *found;
  throw invalidInput("no compiler was found: install clang-22, or name a toolchain with --toolchain or ROCM_PATH");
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
