#include "toolchain/packed.h"

#include "support/error.h"
#include "support/file.h"
#include "support/number.h"
#include "support/process.h"
#include "support/text_file.h"

#include <filesystem>

namespace drywave::toolchain::packed {

bool isRoot(const std::string& folder) {
  const std::string file = folder + '/' + infoFile;
  if (!isFile(file))
    return false;
  try {
    const std::vector<std::string> lines = linesOf(readFile(file));
    if (lines.empty() || !lines.front().starts_with(infoHeading))
      return false;
    if (const uint64_t version = parseNumber(lines.front().substr(infoHeading.size()), 1); version > formatVersion)
      throw unsupported("this drywave reads packed toolchains up to version {}, and this one has version {}",
                        formatVersion, version);
    return true;
  } catch (const Error& error) {
    throw error.within(file);
  }
}

std::vector<std::string> hostArguments(const Toolchain& toolchain) {
  if (isFolder("/usr/include/c++") && !environmentVariable(sysrootVariable))
    return {};
  const std::filesystem::path root = std::filesystem::path(toolchain.compiler).parent_path().parent_path();
  if (!isFolder(root / sysrootFolder) || !isRoot(root))
    return {};
  return {"--sysroot=" + (root / sysrootFolder).string(), "-fuse-ld=lld"};
}

} // namespace drywave::toolchain::packed
