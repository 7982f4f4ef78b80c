#include "toolchain/toolchain.h"

#include "support/error.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/hip_support.h"
#include "toolchain/packed.h"
#include "toolchain/sycl.h"

#include <filesystem>

namespace drywave::toolchain {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<const char*>;

const std::string systemRoot = "/usr";
const std::string defaultRocm = "/opt/rocm";

/// The first of `folders` below `root` that holds `file`, or nothing.
std::string folderWith(const fs::path& root, Names folders, const char* file) {
  for (const char* folder : folders)
    if (isFile(root / folder / file))
      return root / folder;
  return {};
}

/// Fills in the parts that are still missing and that `root` has.
void addPartsFrom(const fs::path& root, Toolchain& toolchain) {
  // Only ROCm is sure to have parts that are as new as its compiler.
  const bool mayBeOld = root == systemRoot || packed::isRoot(root);
  std::string& libraries = toolchain.deviceLibraries;
  if (libraries.empty()) {
    libraries = folderWith(
        root,
        {"amdgcn/bitcode", "lib/amdgcn/bitcode", "lib/llvm/amdgcn/bitcode", "lib/x86_64-linux-gnu/amdgcn/bitcode"},
        "ocml.bc");
    toolchain.needsPrintfSupport = mayBeOld && !libraries.empty() && !isFile(libraries + "/oclc_abi_version_600.bc");
  }

  const std::string versionHeader = root / "include/hip/hip_version.h";
  if (!toolchain.hipRoot.empty() || !isFile(versionHeader))
    return;
  toolchain.hipRoot = root;
  if (mayBeOld)
    toolchain.needsHip5Support = readTextFile(versionHeader).contains("#define HIP_VERSION_MAJOR 5");
  else if (const std::string folder = folderWith(root, {"lib", "lib64"}, "libamdhip64.so"); !folder.empty())
    toolchain.hipRuntime = folder + "/libamdhip64.so";
}

Toolchain inFolder(const std::string& folder, std::string_view origin) {
  if (!isFolder(folder))
    throw invalidInput("{} names {}, which is not a folder", origin, folder);
  const fs::path root = fs::canonical(folder);
  Toolchain toolchain{.compiler = compilerIn(root)};
  if (toolchain.compiler.empty())
    throw invalidInput("{} names {}, which has no clang in lib/llvm/bin, llvm/bin or bin", origin, folder);
  addPartsFrom(root, toolchain);
  addPartsFrom(systemRoot, toolchain);
  return toolchain;
}

} // namespace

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

std::string Toolchain::ask(const std::string& option) const {
  const std::string answer = runProcess({{compiler, option}}).output;
  return answer.substr(0, answer.find('\n'));
}

std::string Toolchain::findTool(const std::string& name) const {
  const std::string answer = ask("-print-prog-name=" + name);
  return answer.empty() ? name : answer;
}

Toolchain Toolchain::find(const std::string& folder) {
  if (const std::optional<SyclCompiler> sycl = SyclCompiler::in(folder)) {
    // Intel's packages have no plain clang.
    Toolchain toolchain = compilerIn(folder).empty() ? find() : inFolder(folder, "--toolchain");
    toolchain.syclRoot = sycl->root;
    return toolchain;
  }
  // The stand-ins' own compilers come here to find the real one.
  if (!folder.empty() && !isStandIn(folder))
    return inFolder(folder, "--toolchain");
  for (const char* variable : {"ROCM_PATH", "DRYWAVE_ROCM_PATH"})
    if (const std::optional<std::string> rocm = environmentVariable(variable); rocm && !isStandIn(*rocm))
      return inFolder(*rocm, variable);
  if (const std::string& own = installation::root(); packed::isRoot(own))
    return inFolder(own, "drywave's installation");
  if (!compilerIn(defaultRocm).empty() && !isStandIn(defaultRocm))
    return inFolder(defaultRocm, "the default");

  Toolchain toolchain{.compiler = ownCompiler()};
  addPartsFrom(systemRoot, toolchain);
  addPartsFrom(fs::canonical(toolchain.compiler).parent_path().parent_path(), toolchain);
  return toolchain;
}

} // namespace drywave::toolchain
