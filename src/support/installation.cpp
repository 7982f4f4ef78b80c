#include "support/installation.h"

#include "support/error.h"
#include "support/file.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

namespace drywave::installation {
namespace {

namespace fs = std::filesystem;

fs::path thisBinary() {
  Dl_info symbol;
  link_map* binary = nullptr;
  dladdr1(reinterpret_cast<void*>(&thisBinary), &symbol, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP);
  // The dynamic loader has no name for the main program.
  const bool isLibrary = binary != nullptr && *binary->l_name != '\0';
  std::error_code ignored;
  return fs::canonical(isLibrary ? binary->l_name : "/proc/self/exe", ignored);
}

std::string findRoot() {
  const fs::path binary = thisBinary();
  for (fs::path folder = binary; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (isFolder(folder / "lib/drywave"))
      return folder;
  }
  throw invalidInput("drywave's installation is incomplete: no folder above {} holds lib/drywave", binary.string());
}

std::string existing(std::string_view folder, std::string_view name) {
  std::string path = fs::path(root()) / folder / name;
  if (!isFile(path) && !isFolder(path))
    throw invalidInput("drywave's installation is incomplete: {} is missing", path);
  return path;
}

} // namespace

const std::string& root() {
  static const std::string folder = findRoot();
  return folder;
}

std::string program() { return existing("bin", "drywave"); }
std::string libraryFolder() { return existing("lib", "drywave"); }
std::string libraryFile(std::string_view name) { return existing("lib/drywave", name); }
std::string dataFile(std::string_view name) { return existing("share/drywave", name); }

} // namespace drywave::installation
