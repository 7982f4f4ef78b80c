#include "toolchain/ptx_code.h"

#include "object/module_choice.h"
#include "ptx/library.h"
#include "ptx/translate.h"
#include "support/limits.h"
#include "toolchain/device_code.h"

namespace drywave::toolchain {
namespace {

struct PtxText {
  std::string name, text;
  std::vector<std::string> kernels; ///< The chosen ones, by their symbols. Empty for the whole module.
};

PtxText readPtx(const Driver& driver, const Source& source) {
  const PtxChoice& choice = driver.request().ptx;
  const std::string path = driver.locate(source.path);
  const bool isText = isDeviceSource(source.path);
  if (isText && choice.kernel.empty() && !choice.module) {
    const MappedFile file(path);
    limits::checkSize(source.path, file.bytes().size(), limits::text);
    return {source.path, std::string(asText(file.bytes()))};
  }
  const object::ModuleWithKernel chosen = object::choosePtx(path, choice.kernel, choice.module);
  return {isText ? source.path : fmt::format("{}(module {})", source.path, chosen.module.number),
          std::string(asText(chosen.contents)), choice.kernel.empty() ? Arguments{} : chosen.symbols};
}

/// A mistake in the PTX fails the build, as one in any other language does. What is unsupported stays so.
ptx::Program lower(Driver& driver, const Source& source, std::span<const target::TargetId> targets) {
  ptx::Options options{.isLinked = driver.request().sources.size() > 1 || driver.hasFlag("-fgpu-rdc")};
  for (const target::TargetId& target : targets)
    options.targets.push_back(target.target);
  const auto [name, text, kernels] = readPtx(driver, source);
  options.kernels = kernels;
  driver.noteRead(source.path);
  for (const std::string& file : ptx::libraryFiles())
    driver.noteRead(file);

  try {
    return ptx::lower(ptx::parse(text, name), options);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::InvalidInput)
      throw BuildFailure(error.what());
    throw;
  }
}

} // namespace

std::string compilePtx(Driver& driver, const Source& source, const target::TargetId& target, const Arguments& mode) {
  if (driver.hasFlag("-mcode-object-version=4"))
    throw unsupported("{}: PTX needs code object version 5 or later", source.path);
  const ptx::Program program = lower(driver, source, {&target, 1});
  const ptx::LlvmModule module = ptx::printLlvm(program, driver.request().lineTables || driver.hasFlag("-g"));

  // The operations are left as the front end makes them, to be optimised once their operands are known.
  Arguments forOperations = deviceMode({.language = Language::Hip}, target);
  forOperations += {"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-nogpuinc", "-fuse-cuid=none", "-w"};
  forOperations += module.needsDeviceLibraries ? driver.deviceLibraryArguments(source) : Arguments{"-nogpulib"};
  if (program.mayFlushDenormals)
    forOperations.emplace_back("-fgpu-flush-denormals-to-zero");
  const std::string operations = driver.compile({source.path, Language::Ptx, "hip"}, forOperations, module.operations);

  // NVIDIA's compiler has done the work of these passes, which take minutes over a long chain of integer operations.
  const Arguments tuning{"-mllvm", "-amdgpu-scalar-ir-passes=0"};
  const Arguments linking{"-nogpulib", "-Wno-override-module", "-Xclang", "-mlink-builtin-bitcode", "-Xclang",
                          operations};
  return driver.compile({source.path, Language::Ptx, "ir"}, deviceMode(source, target) + mode + tuning + linking,
                        module.ir);
}

std::string translateToHip(Driver& driver, const Source& source) {
  return driver.keep(ptx::printHip(lower(driver, source, driver.request().targets)));
}

} // namespace drywave::toolchain
