// The device libraries are bitcode that fits every GPU. Where targets differ, they branch on constants, and clang
// links one tiny file for each: oclc_isa_version_90a.bc says that __oclc_ISA_version is 9010. The optimiser then folds
// the branches away. So libraries from before a target existed lack only that file, and those from before code object
// version 6 lack its file; they read hidden arguments as version 5 lays them out, which version 6 keeps.
#include "toolchain/device_libraries.h"

#include "support/file.h"
#include "support/hash.h"
#include "support/process.h"

#include <algorithm>
#include <filesystem>

namespace drywave::toolchain {
namespace {

namespace fs = std::filesystem;

/// The text of each module, by the name of its file without ".bc".
using Modules = std::map<std::string, std::string>;

std::string isaModule(const target::Target& target) {
  return fmt::format("oclc_isa_version_{}", target.name.substr(std::string_view("gfx").size()));
}

/// A name ends in one hexadecimal digit each for the minor version and the stepping.
unsigned isaVersion(const target::Target& target) {
  const unsigned digits = std::stoul(std::string(target.hardware().name.substr(3)), nullptr, 16);
  const unsigned major = (digits >> 12) * 10 + (digits >> 8 & 15);
  return major * 1000 + (digits >> 4 & 15) * 100 + (digits & 15);
}

std::string constant(std::string_view name, std::string_view type, unsigned value) {
  return fmt::format("@{} = linkonce_odr hidden local_unnamed_addr addrspace(4) constant {} {}\n", name, type, value);
}

/// Takes room in the buffer of -mprintf-kind=buffered, which begins with the bytes used and its size. Old libraries
/// have this for OpenCL alone.
std::string printfAllocator(unsigned abiVersion) {
  constexpr const char* text = R"(
define linkonce_odr hidden ptr addrspace(1) @__printf_alloc(i32 %bytes) {{
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %argument = getelementptr i8, ptr addrspace(4) %hidden, i64 {}
  %buffer = load ptr addrspace(1), ptr addrspace(4) %argument
  %sizeField = getelementptr i8, ptr addrspace(1) %buffer, i64 4
  %size = load i32, ptr addrspace(1) %sizeField
  br label %try
try:
  %used = load atomic i32, ptr addrspace(1) %buffer monotonic, align 4
  %end = add i32 %used, %bytes
  %fits = icmp ule i32 %end, %size
  br i1 %fits, label %claim, label %full
claim:
  %outcome = cmpxchg ptr addrspace(1) %buffer, i32 %used, i32 %end monotonic monotonic
  %won = extractvalue {{ i32, i1 }} %outcome, 1
  %records = getelementptr i8, ptr addrspace(1) %buffer, i64 8
  %record = getelementptr i8, ptr addrspace(1) %records, i32 %used
  br i1 %won, label %claimed, label %try
claimed:
  ret ptr addrspace(1) %record
full:
  ret ptr addrspace(1) null
}})";
  return fmt::format(text, abiVersion < 500 ? 24 : 72);
}

bool has(const fs::path& libraries, const std::string& module) { return isFile(libraries / (module + ".bc")); }

Modules missingModules(const fs::path& libraries) {
  Modules modules;
  for (const target::Target& target : target::allTargets())
    if (!has(libraries, isaModule(target)))
      modules[isaModule(target)] = constant("__oclc_ISA_version", "i32", isaVersion(target));

  // Clang no longer links a file for __oclc_daz_opt. This module comes last, so it can settle what is still open.
  for (const unsigned version : {400, 500, 600})
    modules[fmt::format("oclc_abi_version_{}", version)] =
        constant("__oclc_ABI_version", "i32", version) + constant("__oclc_daz_opt", "i8", 0) + printfAllocator(version);
  return modules;
}

void run(const Command& command) {
  if (const ProcessResult result = runProcess(command); !result.status.succeeded())
    throw BuildFailure(fmt::format("cannot complete the device libraries\n{}", result.errors));
}

void assemble(const Toolchain& toolchain, const Modules& modules, const TemporaryFolder& folder) {
  Command command{{toolchain.compiler, "--target=amdgcn-amd-amdhsa", "-nogpulib", "-w", "-c", "-emit-llvm"}};
  command.workingFolder = folder.path();
  for (const auto& [name, text] : modules) {
    writeFile(folder / (name + ".ll"), text);
    command.arguments.push_back(name + ".ll");
  }
  run(command);
}

} // namespace

std::string deviceLibrariesFor(const Toolchain& toolchain, std::span<const target::TargetId> targets) {
  const fs::path original = toolchain.deviceLibraries;
  const auto isKnown = [&](const target::TargetId& id) { return has(original, isaModule(*id.target)); };
  if (has(original, "oclc_abi_version_600") && std::ranges::all_of(targets, isKnown))
    return original;

  const Modules modules = missingModules(original);
  Hasher key;
  key.add(toolchain.compiler).add(original.string()).add(toolchain.needsPrintfSupport);
  for (const auto& [name, text] : modules)
    key.add(name).add(text);
  const std::string cache = cacheFolder("device-libraries");
  std::string completed = cache + '/' + key.digest().substr(0, 16);
  if (isFolder(completed))
    return completed;

  TemporaryFolder draft(cache);
  assemble(toolchain, modules, draft);
  if (toolchain.needsPrintfSupport) // LLVM expands printf only where nothing defines it.
    run({{toolchain.findTool("llvm-extract"), "--delete", "--func=printf", original / "opencl.bc", "-o",
          draft / "opencl.bc"}});
  for (const fs::path& library : fs::directory_iterator(original))
    if (!isFile(draft / library.filename().string()))
      fs::create_symlink(library, draft / library.filename().string());
  draft.publishAs(completed);
  return completed;
}

} // namespace drywave::toolchain
