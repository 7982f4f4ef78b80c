// DPC++ compiles each source once for the host and once for each target, and leaves the device code as bitcode. Its
// link step joins the bitcode, splits it into "images", generates each one's code, and wraps the offload bundles that
// result in a host object. So a code object is had by linking without the split, and taking it out of that wrapper.
#include "toolchain/sycl_code.h"

#include "object/inventory.h"
#include "support/text.h"
#include "toolchain/hip_support.h"
#include "toolchain/sycl.h"

#include <algorithm>
#include <filesystem>

namespace drywave::toolchain {
namespace {

Arguments compileEach(Driver& driver, std::span<const Source> sources, const Arguments& mode) {
  return inParallel(sources.size(), [&](size_t i) {
    const Source& source = sources[i];
    if (source.language == Language::HostBinary)
      return source.path;
    return driver.compile(source, (source.language == Language::Sycl ? mode : Arguments{}) + Arguments{"-c"});
  });
}

/// The program is told where SYCL's runtime, the adapter and HIP's runtime are, so that it starts as it is. The last
/// two are loaded by libraries, which see a program's RPATH but not its RUNPATH.
Arguments syclRuntimeArguments(const Toolchain& toolchain) {
  Arguments arguments{"-Wl,--disable-new-dtags"};
  for (const std::string& folder : {syclCompilerOf(toolchain).libraryFolder(), syclAdapterFolder(),
                                    std::filesystem::path(hipRuntimeOf(toolchain)).parent_path().string()})
    arguments += {"-Xlinker", "--rpath=" + folder};
  return arguments;
}

} // namespace

Arguments syclMode(const Driver& driver, std::span<const target::TargetId> targets) {
  for (const char* flag : {"-mwavefrontsize64", "-mcumode"})
    if (driver.hasFlag(flag))
      throw unsupported("DPC++ ignores {} in SYCL", flag);
  // Unlike every other clang, icpx starts out with fast math.
  Arguments arguments{"-fsycl", "-fsycl-targets=amdgcn-amd-amdhsa", "-ffp-model=precise", "-Wno-overriding-option",
                      "-Wno-linker-warnings"};
  for (const target::TargetId& target : targets)
    arguments += {"-Xsycl-target-backend=amdgcn-amd-amdhsa", "--offload-arch=" + target.str()};
  return arguments + driver.deviceLibraryArguments({"SYCL", Language::Sycl});
}

std::string buildSyclCodeObject(Driver& driver, std::span<const Source> sources, const target::TargetId& target) {
  const Arguments mode = syclMode(driver, {&target, 1});
  const Arguments unsplit{"-fsycl-link", "-fsycl-device-code-split=off"};
  const MappedFile wrapper(driver.link(mode + unsplit + compileEach(driver, sources, mode), true));
  Arguments images;
  const auto keep = [&](const object::Bundle& bundle, const std::string&) {
    if (const object::Entry& entry = bundle.entries.front(); !entry.open().kernels().empty())
      images.push_back(driver.keep(asText(entry.bytes)));
  };
  object::forEachBundle(wrapper.bytes(), wrapper.owner(), keep, object::Absence::IsFine);
  if (images.size() != 1)
    throw BuildFailure(images.empty() ? fmt::format("{} has no SYCL kernel", sources.front().path)
                                      : fmt::format("the compiler split the kernels of {} into {} code objects",
                                                    sources.front().path, images.size()));
  return images.front();
}

std::string buildSyclAssembly(Driver& driver, std::span<const Source> sources, const target::TargetId& target) {
  if (sources.size() > 1)
    throw unsupported("DPC++ makes assembly of one SYCL source at a time");
  return driver.compile(sources.front(), syclMode(driver, {&target, 1}) +
                                             Arguments{"-fsycl-device-only", "-S", "-fsycl-device-obj=asm"});
}

std::string buildSyclForHost(Driver& driver, std::span<const Source> sources) {
  const CompileRequest& request = driver.request();
  if (request.emit == Emit::Object && sources.size() > 1)
    throw unsupported("DPC++ makes an object of one SYCL source at a time");
  const Arguments mode = syclMode(driver, request.targets), objects = compileEach(driver, sources, mode);
  if (request.emit == Emit::Object)
    return objects.front();

  Arguments arguments = mode + Arguments{"-fuse-ld=lld", "-Wl,--dependency-file=-"} + objects;
  for (const std::string& library : request.libraries)
    arguments += {"-l", library};
  return driver.link(arguments + syclRuntimeArguments(driver.toolchain()), true);
}

// The modules that complete old device libraries hold next to nothing but constants. They are made by another clang,
// since icpx compiles for a GPU only as part of SYCL, and that one spells the same data layout differently.
std::string withoutLayoutWarnings(std::string_view messages) {
  Arguments lines = split(messages, '\n');
  const auto isAboutOurs = [](const std::string& line) {
    return line.starts_with("warning: Linking two modules of different data layouts") && line.contains("/oclc_");
  };
  for (auto line = lines.begin(); (line = std::find_if(line, lines.end(), isAboutOurs)) != lines.end();)
    line = lines.erase(line, line + (line + 1 != lines.end() && line[1].empty() ? 2 : 1));
  return join(lines, "\n");
}

} // namespace drywave::toolchain
