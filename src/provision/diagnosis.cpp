#include "provision/diagnosis.h"

#include "provision/linkage.h"
#include "provision/staging.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"
#include "support/text.h"
#include "support/wildcards.h"

#include <algorithm>

namespace drywave::provision {
namespace {

using Finding = std::optional<Diagnosis>;

Finding examineHeaders(const Installation& installation) {
  if (!installation.parts.hipRoot.empty())
    return std::nullopt;
  return Diagnosis{"missing-hip-headers", true,
                   fmt::format("neither {} nor the system has include/hip", installation.root),
                   "install libamdhip64-dev, or ROCm's hip-dev"};
}

Finding examineDeviceLibraries(const Installation& installation) {
  const std::string& folder = installation.parts.deviceLibraries;
  const std::string remedy = fmt::format(
      "install rocm-device-libs, or copy amdgcn/bitcode from a ROCm installation into {}", installation.root);
  if (folder.empty())
    return Diagnosis{"missing-device-libraries", true,
                     fmt::format("neither {} nor the system has ROCm's device libraries", installation.root), remedy};
  Strings missing{"ockl.bc", "ocml.bc", "oclc_wavefrontsize64_on.bc", "opencl.bc"};
  std::erase_if(missing, [&](const std::string& name) { return isFile(folder + '/' + name); });
  if (!missing.empty())
    return Diagnosis{"missing-device-libraries", true,
                     fmt::format("the device libraries in {} lack {}", folder, join(missing)), remedy};
  if (isWithin(folder, installation.root) || isWithin(installation.root, "/usr"))
    return std::nullopt;
  return Diagnosis{
      "borrowed-device-libraries", false,
      fmt::format("{} has no device libraries, so drywave gives it those in {}", installation.root, folder),
      fmt::format("without drywave, pass --rocm-device-lib-path, or copy a ROCm's amdgcn/bitcode into {}",
                  installation.root)};
}

Diagnosis unresolvedRuntime(const std::string& problem, const std::string& version) {
  return {"unresolved-hip-runtime", false, problem,
          fmt::format("for a real GPU, install the HIP runtime of ROCm{}, and put its lib folder in LD_LIBRARY_PATH or "
                      "in a file of /etc/ld.so.conf.d",
                      version.empty() ? "" : ' ' + version)};
}

/// `drywave run` hides such a gap, since it puts its own runtime in the place of any other.
Finding examineLibrariesOf(const std::string& file) {
  Strings missing;
  std::string version;
  for (const auto& [library, path] : resolveLibraries(file, LibraryPath::Users)) {
    if (path.empty())
      missing.push_back(library);
    if (library.starts_with("libamdhip64.so."))
      version = split(library, '.').back();
  }
  if (missing.empty())
    return std::nullopt;
  return unresolvedRuntime(fmt::format("without drywave, {} does not find {}", file, join(missing)), version);
}

Finding examineHipRuntime(const Installation& installation) {
  if (!installation.parts.hipRuntime.empty())
    return examineLibrariesOf(installation.parts.hipRuntime);
  const std::string major = split(installation.hipVersion(), '.').front(), library = "libamdhip64.so." + major;
  if (major.empty() || isLibraryInstalled(library))
    return std::nullopt;
  return unresolvedRuntime(fmt::format("HIP programs need {}, which does not resolve without drywave", library), major);
}

Finding examineAdapter(const toolchain::SyclCompiler& compiler) {
  const std::string adapter = compiler.libraryFolder() + "/libur_adapter_hip.so.0";
  if (isFile(adapter))
    return examineLibrariesOf(adapter);
  return Diagnosis{
      "missing-adapter", false, fmt::format("there is no {}, so this SYCL sees no AMD GPU by itself", adapter),
      fmt::format("use drywave's, which also serves a real GPU: 'drywave run' does, and otherwise put {} in "
                  "LD_LIBRARY_PATH; or build one with 'drywave toolchain build intel-llvm'",
                  toolchain::syclAdapterFolder())};
}

/// The name or path that the driver gives when it cannot find libspirv. Only it knows where it looks.
std::optional<fs::path> libspirvNotFound(const Installation& installation) {
  const ProcessResult result = installation.probeSycl("gfx90a");
  if (!result.status.succeeded())
    for (const std::string& piece : split(result.errors, '\''))
      if (piece.contains("libspirv") && piece.ends_with(".bc"))
        return piece;
  return std::nullopt;
}

Finding examineLibspirv(const Installation& installation) {
  const std::optional<fs::path> wanted = libspirvNotFound(installation);
  if (!wanted)
    return std::nullopt;
  // Where the name does not tell the target, the folder does.
  Strings found = pathsMatching(installation.root, "**/" + wanted->filename().string());
  std::erase_if(found, [](const std::string& path) { return !path.contains("amdgcn") && !path.contains("amdgpu"); });
  if (found.empty())
    return Diagnosis{
        "missing-libspirv", true,
        fmt::format("{} has no {} for AMD GPUs", installation.root, wanted->filename().string()),
        "it was built without libclc for amdgcn-amd-amdhsa; 'drywave toolchain build intel-llvm' builds one "
        "that has it"};
  const fs::path file = fs::path(installation.root) / found.front();
  const bool lacksFolder = wanted->is_absolute() && !isFolder(wanted->parent_path());
  const Command link = lacksFolder ? Command{{"ln", "-s", file.parent_path(), wanted->parent_path()}}
                                   : Command{{"ln", "-s", file, *wanted}};
  return Diagnosis{"misplaced-libspirv", true,
                   fmt::format("libspirv is in {}, which the driver does not search", file.parent_path().string()),
                   fmt::format("{}pass -fsycl-libspirv-path={}",
                               wanted->is_absolute() ? "run \"" + link.toString() + "\", or " : "", file.string())};
}

} // namespace

std::vector<Diagnosis> diagnose(const Installation& installation, const Strings& languages) {
  const auto tries = [&](const char* language) { return std::ranges::count(languages, language) != 0; };
  std::vector<Diagnosis> diagnoses;
  const auto note = [&](const Finding& finding) {
    if (finding)
      diagnoses.push_back(*finding);
  };
  if (tries("hip") || tries("opencl") || tries("sycl"))
    note(examineDeviceLibraries(installation));
  if (tries("hip")) {
    note(examineHeaders(installation));
    note(examineHipRuntime(installation));
  }
  if (tries("sycl") && installation.sycl) {
    note(examineAdapter(*installation.sycl));
    note(examineLibspirv(installation));
  }
  return diagnoses;
}

} // namespace drywave::provision
