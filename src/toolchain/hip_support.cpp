#include "toolchain/hip_support.h"

#include "support/error.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/text_file.h"

namespace drywave::toolchain {
namespace {

std::string versionPart(const Toolchain& toolchain, const std::string& part) {
  for (const std::string& line : linesOf(readFile(hipRootOf(toolchain) + "/include/hip/hip_version.h")))
    if (const auto words = wordsOf(line); words.size() >= 3 && words[1] == "HIP_VERSION_" + part)
      return words[2];
  return "0";
}

} // namespace

const std::string& hipRootOf(const Toolchain& toolchain) {
  if (toolchain.hipRoot.empty())
    throw invalidInput("there are no HIP headers: install libamdhip64-dev, or name a ROCm installation with ROCM_PATH");
  return toolchain.hipRoot;
}

std::string hipVersionOf(const Toolchain& toolchain) {
  return fmt::format("{}.{}.{}", versionPart(toolchain, "MAJOR"), versionPart(toolchain, "MINOR"),
                     versionPart(toolchain, "PATCH"));
}

std::vector<std::string> hipHeaderArguments(const Toolchain& toolchain, unsigned waveSize) {
  const std::string root = "--rocm-path=" + hipRootOf(toolchain);
  // Left to itself, clang would search the system's headers first, which may be of another version.
  if (!toolchain.needsHip5Support && toolchain.hipRoot != "/usr")
    return {root, "-isystem", toolchain.hipRoot + "/include"};
  if (!toolchain.needsHip5Support)
    return {root};
  const std::string support = installation::dataFile("hip5");
  const std::string wave = fmt::format("-D__AMDGCN_WAVEFRONT_SIZE={}", waveSize);
  return {root, "-isystem", support, "-include", support + "/prelude.h", "-Xarch_host", wave};
}

std::string hipRuntimeOf(const Toolchain& toolchain) {
  if (!toolchain.hipRuntime.empty())
    return toolchain.hipRuntime;
  const std::string any = installation::libraryFolder() + "/libamdhip64.so";
  const std::string matching = toolchain.hipRoot.empty() ? any : any + '.' + versionPart(toolchain, "MAJOR");
  return isFile(matching) ? matching : any;
}

std::string standInFolder() { return installation::libraryFile("rocm"); }

bool isStandIn(const std::string& folder) { return isFile(folder + "/lib/cmake/drywave-stand-ins.cmake"); }

} // namespace drywave::toolchain
