#include "cli/outputs.h"

#include "support/error.h"
#include "support/file.h"

#include <unistd.h>

#include <filesystem>

namespace drywave::cli {

namespace fs = std::filesystem;

void checkOutput(const std::string& path, std::span<const std::string> inputs) {
  if (isFolder(path))
    throw invalidInput("the output {} is a folder", path);
  const std::string folder = path.contains('/') ? fs::path(path).parent_path() : ".";
  if (!isFolder(folder))
    throw invalidInput("cannot write {}: there is no folder {}", path, folder);
  // A file is replaced through its folder, but a device or a pipe is written in place.
  const bool isSpecial = access(path.c_str(), F_OK) == 0 && !isFile(path);
  if (access((isSpecial ? path : folder).c_str(), W_OK) != 0)
    throw invalidInput("cannot write {}: {}", path, std::generic_category().message(errno));
  for (const std::string& input : inputs)
    if (!isSpecial && isSameFile(path, input))
      throw invalidInput("the output {} would overwrite an input", path);
}

bool isSameFile(const std::string& first, const std::string& second) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(first), error);
  return error ? first == second : resolved == fs::weakly_canonical(fs::absolute(second), error);
}

} // namespace drywave::cli
