#include "provision/contents.h"

#include "provision/debian.h"
#include "support/error.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/text_file.h"
#include "support/wildcards.h"
#include "toolchain/packed.h"

#include <algorithm>
#include <set>

namespace drywave::provision {
namespace {

using Strings = std::vector<std::string>;

const fs::path licenceFolder = "share/licenses";

std::set<std::string> valuesOf(const std::map<std::string, std::string>& map) {
  std::set<std::string> values;
  for (const auto& [key, value] : map)
    values.insert(value);
  return values;
}

/// The packages of the C library's, the kernel's and the C++ library's headers, and of GCC's start-up code.
std::set<std::string> hostPackages(const toolchain::Toolchain& toolchain) {
  Strings files{"/usr/include/stdio.h", "/usr/include/linux/errno.h"};
  for (const std::string name : {"libstdc++.a", "crtbeginS.o"})
    files.push_back(fs::weakly_canonical(toolchain.ask("-print-file-name=" + name)));
  const std::map<std::string, std::string> owners = debian::ownersOf(files);
  return owners.size() == files.size() ? valuesOf(owners) : std::set<std::string>();
}

/// Sanitizers are left out, here as in clang's own folder, since they would add half as much again.
bool isForSysroot(const std::string& file) {
  const bool isSanitizer = file.contains("san.") || file.contains("san_preinit");
  return isFile(file) && (file.starts_with("/usr/include/") || (file.starts_with("/usr/lib/") && !isSanitizer));
}

/// Returns whether there were any.
bool addLicencesIn(Staging& staging, const fs::path& root) {
  bool hasAny = false;
  for (const char* pattern : {"LICEN[CS]E*", "COPYING*", "share/doc/*/LICEN[CS]E*", "share/doc/*/copyright"})
    for (const fs::path name : pathsMatching(root, pattern)) {
      staging.addContents(root / name, licenceFolder / (root / name).parent_path().filename() / name.filename());
      hasAny = true;
    }
  if (isFolder(root / licenceFolder))
    staging.addContents(root / licenceFolder, licenceFolder);
  return hasAny || isFolder(root / licenceFolder);
}

} // namespace

void addCompiler(Staging& staging, const toolchain::Toolchain& toolchain) {
  const fs::path compiler = fs::canonical(toolchain.compiler), programs = compiler.parent_path();
  staging.add(compiler, "bin" / compiler.filename());
  for (const char* pattern :
       {"clang", "clang++", "clang-[1-9]*", "clang-linker-wrapper", "clang-offload-*", "ld.lld", "lld-link", "llvm-ar",
        "llvm-extract", "llvm-link", "llvm-mc", "llvm-nm", "llvm-objcopy", "llvm-objdump", "llvm-offload-binary",
        "llvm-ranlib", "llvm-readelf", "llvm-strip", "*.cfg"})
    staging.addMatching(programs, pattern, "bin");
  for (const char* name : {"bin/clang", "bin/clang++"})
    staging.link(name, compiler.filename());
  if (!staging.has("bin/ld.lld"))
    throw invalidInput("there is no ld.lld beside {}; install lld", compiler.string());

  const fs::path resources = toolchain.ask("-print-resource-dir");
  if (!isFolder(resources / "include"))
    throw invalidInput("{} has no headers of its own in '{}'", compiler.string(), resources.string());
  for (const char* pattern : {"include", "lib/*/*builtins*", "lib/*/clang_rt.crt*"})
    staging.addMatching(resources, pattern, "lib/clang" / resources.filename());
}

void addHipParts(Staging& staging, const toolchain::Toolchain& toolchain) {
  if (!toolchain.hipRoot.empty())
    for (const char* pattern : {"include/hip", "include/hsa", "bin/.hipVersion", "share/hip/version",
                                "lib*/cmake/hip/FindHIP*", "lib/x86_64-linux-gnu/cmake/hip/FindHIP*"})
      staging.addMatching(toolchain.hipRoot, pattern);
  if (!toolchain.deviceLibraries.empty() && !staging.has("amdgcn/bitcode"))
    staging.addContents(toolchain.deviceLibraries, "amdgcn/bitcode");
}

void addDrywave(Staging& staging) {
  for (const std::string& pattern : linesOf(readFile(installation::dataFile("installed-files.txt"))))
    if (!pattern.starts_with('#'))
      staging.addMatching(installation::root(), pattern);
  for (const std::string name : {"hipcc", "hipconfig"})
    staging.link("bin/" + name, "../lib/drywave/rocm/bin/" + name);
}

bool addSysroot(Staging& staging, const toolchain::Toolchain& toolchain) {
  const fs::path sysroot = toolchain::packed::sysrootFolder;
  if (const fs::path root = fs::path(toolchain.compiler).parent_path().parent_path();
      toolchain::packed::isRoot(root) && isFolder(root / sysroot)) {
    staging.addContents(root / sysroot, sysroot);
    return true;
  }
  const std::set<std::string> packages = hostPackages(toolchain);
  if (packages.empty())
    return false;
  for (const std::string& package : packages)
    for (const std::string& file : debian::filesOf(package))
      if (isForSysroot(file))
        staging.addContents(file, sysroot / fs::path(file).relative_path());
  // Linker scripts name these. They are only linked against; a program runs with the system's.
  for (const char* pattern : {"lib64/ld-linux*", "lib/x86_64-linux-gnu/lib[cm].so.6",
                              "lib/x86_64-linux-gnu/libmvec.so.1", "lib/x86_64-linux-gnu/libgcc_s.so.1"})
    staging.addMatching("/usr", pattern, sysroot / "usr");
  for (const char* folder : {"lib", "lib64"})
    staging.link(sysroot / folder, fs::path("usr") / folder);
  return true;
}

Provenance addLicences(Staging& staging, const std::vector<fs::path>& roots) {
  Strings files;
  for (const auto& [name, origin] : staging.origins())
    files.push_back(origin);
  const std::map<std::string, std::string> owners = debian::ownersOf(files);

  std::set<fs::path> foreign;
  for (const std::string& file : files) {
    const auto root = std::ranges::find_if(roots, [&](auto& each) { return each != "/usr" && isWithin(file, each); });
    if (!owners.contains(file) || root != roots.end())
      foreign.insert(root != roots.end() ? *root : fs::path(file));
  }
  Provenance provenance;
  for (const fs::path& origin : foreign)
    if (!addLicencesIn(staging, origin) &&
        std::ranges::none_of(owners, [&](auto& o) { return isWithin(o.first, origin); }))
      provenance.unlicensed.push_back(origin);

  const std::set<std::string> packages = valuesOf(owners);
  for (const std::string& package : packages)
    staging.addMatching("/usr/share/doc", package.substr(0, package.find(':')) + "/copyright", licenceFolder);
  if (!packages.empty()) // Debian's copyright files refer to these.
    staging.addMatching("/usr/share", "common-licenses", licenceFolder);
  provenance.packages = debian::describe({packages.begin(), packages.end()});
  return provenance;
}

} // namespace drywave::provision
