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

std::vector<std::string> hostArguments(const Toolchain& toolchain, bool links) {
  const std::optional<std::string> wish = environmentVariable(sysrootVariable);
  if (isFolder("/usr/include/c++") && !wish)
    return {};
  const std::filesystem::path root = std::filesystem::path(toolchain.compiler).parent_path().parent_path();
  if (!isFolder(root / sysrootFolder) || !isRoot(root))
    return {};
  std::vector<std::string> arguments{"--sysroot=" + (root / sysrootFolder).string(), "-fuse-ld=lld"};
  if (wish == onlySysroot)
    return arguments;

  // The system's other libraries stay within reach, behind the sysroot's. A plain -L would come before them.
  for (const char* folder : {"/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"})
    arguments.insert(arguments.end(), {"-idirafter", folder});
  if (links)
    arguments.emplace_back("-Wl,-L/usr/local/lib,-L/usr/lib/x86_64-linux-gnu,-L/usr/lib64,-L/usr/lib");
  return arguments;
}

} // namespace drywave::toolchain::packed
