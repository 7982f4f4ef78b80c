#include "toolchain/sycl.h"

#include "support/error.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/text.h"

#include <algorithm>
#include <filesystem>

namespace drywave::toolchain {
namespace {

namespace fs = std::filesystem;

/// Where `./dev test --sycl` installs one. A user without a cache has none there.
std::string cachedInstallation() {
  try {
    return cacheFolder("") + "dpcpp";
  } catch (const Error&) {
    return {};
  }
}

} // namespace

std::optional<SyclCompiler> SyclCompiler::in(const std::string& folder) {
  for (const std::string& root : {folder, folder + "/compiler/latest"})
    for (const char* driver : {"/bin/icpx", "/bin/clang++"})
      if (!folder.empty() && isFile(root + "/lib/libsycl.so") && isFile(root + driver))
        return SyclCompiler{fs::canonical(root), fs::canonical(root).string() + driver};
  return std::nullopt;
}

std::vector<SyclCompiler> SyclCompiler::installed() {
  std::vector<std::string> folders;
  for (const std::string& entry : split(environmentVariable("PATH").value_or(""), ':'))
    if (isFile(entry + "/sycl-ls"))
      folders.push_back(fs::canonical(entry + "/sycl-ls").parent_path().parent_path());
  folders.insert(folders.end(), {"/opt/intel/oneapi", cachedInstallation()});

  std::vector<SyclCompiler> compilers;
  for (const std::string& folder : folders)
    if (const auto found = in(folder); found && std::ranges::count(compilers, found->root, &SyclCompiler::root) == 0)
      compilers.push_back(*found);
  return compilers;
}

SyclCompiler syclCompilerOf(const Toolchain& toolchain) {
  if (const std::optional<SyclCompiler> own = SyclCompiler::in(toolchain.syclRoot))
    return *own;
  if (const std::vector<SyclCompiler> compilers = SyclCompiler::installed(); !compilers.empty())
    return compilers.front();
  throw invalidInput("SYCL needs the DPC++ compiler, and none was found. Put its bin folder in PATH, or name it with "
                     "--toolchain. To get one (3 GB, under Intel's licence):\n\n"
                     "    micromamba create -p {} -c conda-forge dpcpp_impl_linux-64=2025.3.2",
                     cachedInstallation().empty() ? "DIR" : cachedInstallation());
}

std::string syclAdapterFolder() { return installation::libraryFolder() + "/sycl"; }

} // namespace drywave::toolchain
