#include "provision/survey.h"

#include "provision/staging.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"
#include "support/text.h"
#include "support/wildcards.h"
#include "toolchain/capabilities.h"
#include "toolchain/hip_support.h"
#include "toolchain/packed.h"

#include <algorithm>

namespace drywave::provision {
namespace {

/// Two folders above a clang, or more where ROCm keeps an LLVM inside itself.
std::string rootAbove(const std::string& compiler) {
  const fs::path llvm = fs::canonical(compiler).parent_path().parent_path();
  for (const fs::path& root : {llvm.parent_path(), llvm.parent_path().parent_path()})
    if (llvm.filename() == "llvm" && root != "/usr" && isFolder(root / "include/hip"))
      return root;
  return llvm;
}

void addMatching(Strings& folders, const fs::path& root, const std::string& pattern) {
  for (const std::string& name : pathsMatching(root, pattern))
    folders.push_back(root / name);
}

/// A prefix may hold a Python, whose packages are found without running it.
void addPythonSdks(Strings& folders, const fs::path& prefix) {
  addMatching(folders, prefix, "lib*/python3*/*-packages/_rocm_sdk_devel");
  addMatching(folders, prefix, "lib*/python3*/*-packages/_rocm_sdk_core");
}

Strings likelyFolders() {
  Strings folders;
  addMatching(folders, "/opt", "rocm*");
  addMatching(folders, "/opt", "rocm/core-*");
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    if (const std::optional<std::string> prefix = environmentVariable(variable))
      addPythonSdks(folders, *prefix);
  if (const std::optional<std::string> home = environmentVariable("HOME"))
    addPythonSdks(folders, *home + "/.local");
  for (const fs::path programs : split(environmentVariable("PATH").value_or(""), ':')) {
    if (!programs.is_absolute())
      continue;
    addPythonSdks(folders, programs / "..");
    for (const char* pattern : {"amdclang", "clang", "clang-[1-9]*"})
      for (const std::string& name : pathsMatching(programs, pattern))
        if (fs::canonical(programs / name).filename() != "ccache")
          folders.push_back(rootAbove(programs / name));
  }
  addMatching(folders, "/usr", "lib*/llvm*");
  addMatching(folders, "/usr", "lib64/rocm");
  for (const toolchain::SyclCompiler& compiler : toolchain::SyclCompiler::installed())
    folders.push_back(compiler.root);
  return folders;
}

bool holdsCompiler(const std::string& folder) {
  if (toolchain::isStandIn(folder) || folder.contains("/lib/drywave/"))
    return false;
  return !toolchain::compilerIn(folder).empty() || toolchain::SyclCompiler::in(folder);
}

} // namespace

Installation Installation::in(const std::string& folder) {
  Installation installation{.parts = toolchain::Toolchain::find(folder)};
  const bool isNamed = !folder.empty() && !toolchain::isStandIn(folder);
  installation.root = isNamed ? fs::canonical(folder).string() : rootAbove(installation.parts.compiler);
  installation.sycl = toolchain::SyclCompiler::in(installation.root);
  if (installation.sycl) {
    installation.root = installation.sycl->root;
    installation.hasClang = isWithin(installation.parts.compiler, installation.root);
  }
  return installation;
}

std::string_view Installation::kind() const {
  if (toolchain::packed::isRoot(root))
    return "packed";
  if (sycl)
    return "dpcpp";
  if (root.contains("/_rocm_sdk_"))
    return "rocm-python";
  return parts.hipRoot == root && root != "/usr" ? "rocm" : "clang";
}

std::string Installation::version() const { return toolchain::versionOf(compiler()); }

std::string Installation::hipVersion() const { return parts.hipRoot.empty() ? "" : toolchain::hipVersionOf(parts); }

std::vector<const target::Target*> Installation::targets() const {
  if (hasClang)
    return toolchain::compilableTargets(parts);
  // Intel's driver lists no GPUs, but names one that it does not know.
  std::vector<const target::Target*> known;
  for (const target::Target& target : target::allTargets())
    if (const ProcessResult result = probeSycl(target.name);
        result.status.succeeded() || !result.errors.contains(target.name))
      known.push_back(&target);
  return known;
}

ProcessResult Installation::probeSycl(std::string_view target) const {
  const TemporaryFolder scratch;
  writeFile(scratch / "empty.cpp", "");
  const Strings arguments{sycl->driver,
                          "-fsycl",
                          "-fsycl-targets=amdgcn-amd-amdhsa",
                          "-Xsycl-target-backend",
                          fmt::format("--offload-arch={}", target),
                          "-nogpulib",
                          "-fsyntax-only",
                          "empty.cpp"};
  return runProcess({arguments, {}, scratch.path()});
}

Survey survey() {
  Survey found;
  const auto add = [&](const std::string& folder) {
    try {
      const Installation installation = Installation::in(folder);
      if (std::ranges::count(found.installations, installation.root, &Installation::root) != 0)
        return;
      installation.version(); // Only to see that it starts.
      found.installations.push_back(installation);
    } catch (const Error& error) {
      if (std::ranges::count(found.problems, error.what()) == 0)
        found.problems.emplace_back(error.what());
    }
  };
  add({});
  if (!found.installations.empty())
    found.defaultRoot = found.installations.front().root;
  for (const std::string& folder : likelyFolders())
    if (holdsCompiler(folder))
      add(folder);
  return found;
}

} // namespace drywave::provision
