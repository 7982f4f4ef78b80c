// A kernel's descriptor must cover the registers and stack of everything that it calls, so the back end has to see a
// whole program at once. Several sources are therefore compiled to bitcode, and the linker generates their code.
#include "toolchain/device_code.h"

#include "toolchain/ptx_code.h"
#include "toolchain/sycl_code.h"

#include <algorithm>

namespace drywave::toolchain {
namespace {

Arguments forDevice(const target::TargetId& target) { return {"--target=amdgcn-amd-amdhsa", "-mcpu=" + target.str()}; }

std::string compileFor(Driver& driver, const Source& source, const target::TargetId& target, const Arguments& mode) {
  if (source.language == Language::Ptx)
    return compilePtx(driver, source, target, mode);
  return driver.compile(source, deviceMode(source, target) + mode);
}

bool needsLinking(const Driver& driver, std::span<const Source> sources) {
  return sources.size() > 1 || driver.hasFlag("-fgpu-rdc");
}

std::string link(Driver& driver, std::span<const Source> sources, const target::TargetId& target,
                 const Arguments& linkerArguments = {}) {
  const Arguments parts = inParallel(sources.size(), [&](size_t i) {
    Arguments mode{"-c"};
    if (sources[i].language != Language::Assembly)
      mode += {"-emit-llvm", "-fgpu-rdc"};
    return compileFor(driver, sources[i], target, mode);
  });
  return driver.link(forDevice(target) + parts + linkerArguments, false);
}

} // namespace

Arguments deviceMode(const Source& source, const target::TargetId& target) {
  if (source.language == Language::Hip)
    return {"--offload-device-only", "--no-gpu-bundle-output", "--offload-arch=" + target.str()};
  return forDevice(target);
}

std::string buildCodeObject(Driver& driver, std::span<const Source> sources, const target::TargetId& target) {
  if (driver.request().sycl)
    return buildSyclCodeObject(driver, sources, target);
  if (needsLinking(driver, sources))
    return link(driver, sources, target);
  return compileFor(driver, sources.front(), target, {});
}

std::string buildAssembly(Driver& driver, std::span<const Source> sources, const target::TargetId& target) {
  if (driver.request().sycl)
    return buildSyclAssembly(driver, sources, target);
  const auto assembly = std::ranges::find(sources, Language::Assembly, &Source::language);
  if (assembly != sources.end()) {
    if (sources.size() > 1)
      throw invalidInput("{} is assembly already, and cannot be merged with other sources as text", assembly->path);
    buildCodeObject(driver, sources, target); // Only to check it.
    return assembly->path.ends_with(".S") ? driver.compile(*assembly, forDevice(target) + Arguments{"-E", "-P"})
                                          : assembly->path;
  }
  if (needsLinking(driver, sources))
    return link(driver, sources, target, {"-Wl,--lto-emit-asm,--lto-partitions=1"});
  return compileFor(driver, sources.front(), target, {"-S"});
}

std::string buildBundle(Driver& driver, std::span<const Source> sources) {
  const std::vector<target::TargetId>& targets = driver.request().targets;
  const Arguments objects =
      inParallel(targets.size(), [&](size_t i) { return buildCodeObject(driver, sources, targets[i]); });

  // A bundle opens with an entry for the host, which stays empty.
  std::string entries = "-targets=host-x86_64-unknown-linux-gnu";
  Arguments arguments{"-type=o", "-bundle-align=4096", "-input=/dev/null"};
  for (size_t i = 0; i < targets.size(); ++i) {
    entries += ",hipv4-amdgcn-amd-amdhsa--" + targets[i].str();
    arguments.push_back("-input=" + objects[i]);
  }
  if (driver.hasFlag("--offload-compress"))
    arguments.emplace_back("-compress");
  return driver.runTool("clang-offload-bundler", arguments + Arguments{entries}, "-output=");
}

} // namespace drywave::toolchain
