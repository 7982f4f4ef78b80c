// A register cap is a function attribute, which clang takes only from the source. LLVM, however, has a pass that adds
// attributes from a file of "FUNCTION,ATTRIBUTE=VALUE" rows, and that serves every language that goes through it.
#include "toolchain/module.h"

#include "ptx/library.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/text_file.h"
#include "toolchain/capabilities.h"
#include "toolchain/device_code.h"
#include "toolchain/sycl.h"
#include "toolchain/sycl_code.h"

#include <algorithm>
#include <filesystem>

namespace drywave::toolchain {
namespace {

namespace fs = std::filesystem;

std::string attributeRows(const ModuleRequest& request) {
  // Where AccVGPRs share the file, the back end doubles the number to make room for them.
  const unsigned divisor = request.target->has(target::Feature::UnifiedVgprFile) ? 2 : 1;
  std::string rows;
  for (const RegisterCap& cap : request.caps) {
    if (cap.vgprs)
      rows += fmt::format("{},amdgpu-num-vgpr={}\n", cap.kernel, *cap.vgprs / divisor);
    if (cap.sgprs)
      rows += fmt::format("{},amdgpu-num-sgpr={}\n", cap.kernel, *cap.sgprs);
  }
  return rows;
}

/// What the driver needs to compile a module.
struct ModuleDriver {
  ModuleDriver(const Toolchain& toolchain, const ModuleRequest& module)
      : source(Source::classifyForKernels(fs::path(module.folder) / module.source)),
        request{.targets = {module.target}, .flags = module.flags, .ptx = module.ptx, .sycl = module.sycl},
        driver(toolchain, request, module.folder) {
    source.path = module.source;
    if (module.sycl)
      source = source.asSycl();
    if (!module.caps.empty())
      driver.forceAttributes(attributeRows(module));
  }

  Source source;
  CompileRequest request;
  Driver driver;
};

/// The operands of .include and .incbin, which the assembler reads without telling anyone.
Arguments namesIncludedBy(std::string_view assembly) {
  Arguments names;
  for (const std::string& line : split(assembly, '\n')) {
    const Arguments pieces = split(line, '"');
    if (pieces.size() > 2 && (pieces[0].contains(".include") || pieces[0].contains(".incbin")))
      names.push_back(pieces[1]);
  }
  return names;
}

Arguments includeFolders(const Arguments& flags) {
  Arguments folders{""};
  for (size_t i = 0; i < flags.size(); ++i)
    if (flags[i].starts_with("-I"))
      folders.push_back(flags[i] == "-I" && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(2));
  return folders;
}

void addAssemblyIncludes(const ModuleRequest& request, std::string_view assembly, std::set<std::string>& inputs) {
  for (const std::string& name : namesIncludedBy(assembly)) {
    for (const fs::path folder : includeFolders(request.flags)) {
      const fs::path file = request.folder / folder / name;
      if (isFile(file) && inputs.insert(folder / name).second)
        addAssemblyIncludes(request, readTextFile(file), inputs);
    }
  }
}

/// Bitcode libraries, linker scripts and the like: a flag that is a file's name, or ends in one.
void addFilesNamedByFlags(const ModuleRequest& request, std::set<std::string>& inputs) {
  for (const std::string& flag : request.flags)
    for (const std::string& name : {flag, flag.substr(flag.find_last_of("=,@") + 1)})
      if (isFile(fs::path(request.folder) / name))
        inputs.insert(name);
}

} // namespace

std::vector<std::string> inputsOf(const Toolchain& toolchain, const ModuleRequest& request) {
  ModuleDriver module(toolchain, request);
  const bool isPreprocessed = module.source.clangType != "assembler" && module.source.clangType != "ir";
  const Arguments mode = request.sycl ? syclMode(module.driver, {&request.target, 1}) + Arguments{"-fsycl-device-only"}
                                      : deviceMode(module.source, request.target);
  const Compiled expanded = module.driver.finish(
      isPreprocessed ? module.driver.compile(module.source, mode + Arguments{"-E"}) : request.source);
  std::set<std::string> inputs(expanded.filesRead.begin(), expanded.filesRead.end());
  inputs.insert(request.source);
  if (module.source.language == Language::Assembly)
    addAssemblyIncludes(request, decodeText(expanded.contents), inputs);
  if (module.source.language == Language::Ptx)
    std::ranges::copy(ptx::libraryFiles(), std::inserter(inputs, inputs.end()));
  addFilesNamedByFlags(request, inputs);
  return {inputs.begin(), inputs.end()};
}

Compiled compileModule(const Toolchain& toolchain, const ModuleRequest& request) {
  ModuleDriver module(toolchain, request);
  return module.driver.finish(buildCodeObject(module.driver, {&module.source, 1}, request.target));
}

std::string assemblyOf(const Toolchain& toolchain, const ModuleRequest& request) {
  ModuleDriver module(toolchain, request);
  const std::string output = buildAssembly(module.driver, {&module.source, 1}, request.target);
  return readTextFile(module.driver.locate(output));
}

CompilerIdentity identify(const Toolchain& toolchain) {
  const std::string version = versionOf(toolchain.compiler);
  Hasher hash;
  hash.add(version).add(MappedFile(toolchain.compiler).bytes());
  std::error_code ignored;
  const std::set<fs::path> libraries(fs::directory_iterator(toolchain.deviceLibraries, ignored), {});
  for (const fs::path& library : libraries)
    if (isFile(library))
      hash.add(library.filename().string()).add(MappedFile(library).bytes());
  return {toolchain.compiler, version, hash.digest()};
}

CompilerIdentity identifySycl(const Toolchain& toolchain) {
  return identify({.compiler = syclCompilerOf(toolchain).driver, .deviceLibraries = toolchain.deviceLibraries});
}

} // namespace drywave::toolchain
