#include "toolchain/host_code.h"

#include "toolchain/device_code.h"
#include "toolchain/hip_support.h"

#include <algorithm>
#include <cctype>

namespace drywave::toolchain {
namespace {

std::string identifierFrom(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return name.empty() || std::isdigit(name.front()) ? '_' + name : name;
}

/// A source without host code becomes the array NAME_bundle, which a program can hand to hipModuleLoadData.
std::string embedAsBundle(Driver& driver, const Source& source) {
  constexpr const char* text = R"(
    .section .hip_fatbin, "a", @progbits
    .globl {0}, {0}_size
    .type {0}, @object
    .p2align 12
{0}:
    .incbin "{1}"
.Lend:
    .size {0}, .Lend - {0}

    .section .rodata
    .p2align 3
{0}_size:
    .quad .Lend - {0}
    .section .note.GNU-stack, "", @progbits
)";
  const std::string bundle = buildBundle(driver, {&source, 1});
  return driver.compileText(fmt::format(text, identifierFrom(source.stem()) + "_bundle", bundle),
                            {"-c", "-x", "assembler"});
}

/// The program is told where its runtime is, so that it starts as it is.
Arguments runtimeArguments(const Toolchain& toolchain) {
  const std::string runtime = hipRuntimeOf(toolchain);
  if (!isFile(runtime))
    return {"-lamdhip64"};
  return {runtime, "-Xlinker", "--rpath=" + runtime.substr(0, runtime.rfind('/'))};
}

/// With `relocatable`, device code stays bitcode until the link, so that files can call each other's functions.
std::string build(Driver& driver, std::span<const Source> sources, bool relocatable) {
  const CompileRequest& request = driver.request();
  Arguments offload;
  for (const target::TargetId& target : request.targets)
    offload.push_back("--offload-arch=" + target.str());
  if (relocatable)
    offload.emplace_back("-fgpu-rdc");

  const Arguments objects = inParallel(sources.size(), [&](size_t i) {
    const Source& source = sources[i];
    if (source.language == Language::HostBinary)
      return source.path;
    if (!source.hasHostCode())
      return embedAsBundle(driver, source);
    return driver.compile(source, (source.language == Language::Hip ? offload : Arguments{}) + Arguments{"-c"});
  });
  if (request.emit == Emit::Object && objects.size() == 1)
    return objects.front();

  Arguments arguments = Arguments{"-fuse-ld=lld"} + objects;
  if (relocatable)
    arguments += offload + Arguments{"--hip-link", "-no-hip-rt"};
  if (request.emit == Emit::Object)
    return driver.link(arguments + Arguments{"-r"}, true);
  for (const std::string& library : request.libraries)
    arguments += {"-l", library};
  return driver.link(arguments + runtimeArguments(driver.toolchain()) + Arguments{"--driver-mode=g++"}, true);
}

bool lacksDeviceSymbol(const BuildFailure& failure) {
  const std::string_view message = failure.what();
  return message.contains("amdgcn-link command failed") && message.contains("error: undefined");
}

} // namespace

std::string buildForHost(Driver& driver, std::span<const Source> sources) {
  if (driver.hasFlag("-fgpu-rdc"))
    return build(driver, sources, true);
  try {
    return build(driver, sources, false);
  } catch (const BuildFailure& failure) {
    if (sources.size() == 1 || driver.hasFlag("-fno-gpu-rdc") || !lacksDeviceSymbol(failure))
      throw;
    return build(driver, sources, true);
  }
}

} // namespace drywave::toolchain
