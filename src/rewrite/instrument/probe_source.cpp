#include "rewrite/instrument/probe_source.h"

#include "support/installation.h"
#include "toolchain/source.h"

#include <filesystem>

namespace drywave::rewrite {

toolchain::CachedBuild compileProbe(const toolchain::Toolchain& toolchain, toolchain::CompileRequest request,
                                    const std::string& source, const std::string& function,
                                    const object::CodeObject& code) {
  if (toolchain::Source::classify(source).language != toolchain::Language::Hip)
    throw invalidInput("a probe's source must be HIP; compile {} to a code object first", source);
  const target::Target& target = *code.target().target;
  request.sources = {installation::dataFile("probe.hip")};
  request.targets = {code.target()};
  request.defines.push_back(fmt::format("DRYWAVE_PROBE_SOURCE=\"{}\"", std::filesystem::absolute(source).string()));
  request.defines.push_back("DRYWAVE_PROBE=" + function);
  if (!code.kernels().empty() && code.kernels().front().descriptor.waveSize != target.defaultWaveSize())
    request.flags.emplace_back("-mwavefrontsize64");
  // A finished kernel may have no buffer descriptor for its scratch memory.
  if (!target.has(target::Feature::ArchitectedFlatScratch))
    request.flags.insert(request.flags.end(), {"-Xclang", "-target-feature", "-Xclang", "+enable-flat-scratch"});
  return toolchain::compileCached(toolchain, request);
}

} // namespace drywave::rewrite
