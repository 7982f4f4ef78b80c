#include "toolchain/compile.h"

#include "toolchain/device_code.h"
#include "toolchain/host_code.h"
#include "toolchain/ptx_code.h"
#include "toolchain/sycl_code.h"

#include <algorithm>

namespace drywave::toolchain {
namespace {

void checkTargets(const Driver& driver) {
  const CompileRequest& request = driver.request();
  if (request.targets.empty() && request.emit != Emit::Hip)
    throw invalidInput("there is no target to compile for");
  if (request.targets.size() > 1 && (request.emit == Emit::CodeObject || request.emit == Emit::Assembly))
    throw invalidInput("{} is for one target, but {} were given; a bundle holds several",
                       request.emit == Emit::Assembly ? "assembly" : "a code object", request.targets.size());
  for (const target::TargetId& target : request.targets) {
    if (std::ranges::count(request.targets, target) > 1)
      throw invalidInput("the target {} is given twice", target.str());
    if (driver.hasFlag("-mwavefrontsize64") && !target->hasWaveSize(64))
      throw invalidInput("-mwavefrontsize64 was given, but {} has no wave64", target->name);
  }
}

void checkPtxChoice(std::span<const Source> sources, const PtxChoice& choice) {
  if ((!choice.kernel.empty() || choice.module) && std::ranges::count(sources, Language::Ptx, &Source::language) != 1)
    throw invalidInput("a kernel or a module can only be chosen if one source is PTX, or holds an NVIDIA fatbin");
}

void checkSources(std::span<const Source> sources, Emit emit) {
  if (sources.empty())
    throw invalidInput("there is no source to compile");
  if (emit == Emit::Hip && (sources.size() > 1 || sources.front().language != Language::Ptx))
    throw unsupported("--emit hip makes HIP source from one PTX module, and from nothing else");
  if (emit == Emit::Executable && std::ranges::none_of(sources, &Source::hasHostCode))
    throw invalidInput("a program needs host code, and {} has only kernels; 'drywave launch' runs one of them from "
                       "a code object",
                       sources.front().path);
  const auto hostOnly = std::ranges::find_if(sources, &Source::isHostOnly);
  if (hostOnly != sources.end() && emit != Emit::Executable && emit != Emit::Object)
    throw invalidInput("{} is host code, which only an object or a program can hold", hostOnly->path);
}

std::string build(Driver& driver, std::span<const Source> sources) {
  const CompileRequest& request = driver.request();
  switch (request.emit) {
  case Emit::CodeObject:
    return buildCodeObject(driver, sources, request.targets.front());
  case Emit::Assembly:
    return buildAssembly(driver, sources, request.targets.front());
  case Emit::Bundle:
    return buildBundle(driver, sources);
  case Emit::Hip:
    return translateToHip(driver, sources.front());
  case Emit::Object:
  case Emit::Executable:
    break;
  }
  return request.sycl ? buildSyclForHost(driver, sources) : buildForHost(driver, sources);
}

} // namespace

Compiled compile(const Toolchain& toolchain, const CompileRequest& request) {
  std::vector<Source> sources(request.sources.size());
  const bool isForHost = request.emit == Emit::Object || request.emit == Emit::Executable;
  std::ranges::transform(request.sources, sources.begin(),
                         isForHost && request.ptx.kernel.empty() ? Source::classify : Source::classifyForKernels);
  if (request.sycl)
    std::ranges::transform(sources, sources.begin(), &Source::asSycl);
  checkPtxChoice(sources, request.ptx);
  checkSources(sources, request.emit);

  Driver driver(toolchain, request);
  checkTargets(driver);
  return driver.finish(build(driver, sources));
}

} // namespace drywave::toolchain
