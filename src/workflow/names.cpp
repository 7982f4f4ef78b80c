#include "workflow/names.h"

#include "support/file.h"
#include "support/text.h"
#include "support/text_file.h"
#include "support/wildcards.h"
#include "toolchain/source.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

namespace drywave::workflow {
namespace {

namespace fs = std::filesystem;

bool isSource(const fs::path& file) { return toolchain::isDeviceSource(file) || toolchain::isPtxSource(file); }

} // namespace

bool fits(const std::string& pattern, const target::TargetId& target) {
  if (const std::optional<target::TargetId> exact = target::TargetId::tryParse(pattern); exact == target)
    return true;
  return std::ranges::any_of(Strings{target.str(), std::string(target->name)}, [&](const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
}

bool fitsAny(std::span<const Node> patterns, const target::TargetId& target) {
  return std::ranges::any_of(patterns, [&](const Node& pattern) { return fits(pattern.string(), target); });
}

void checkPattern(const std::string& pattern, const Node& owner) {
  const std::string name = pattern.substr(0, pattern.find(':'));
  Strings known;
  for (const target::Target& target : target::allTargets()) {
    if (hasWildcards(pattern) && fits(name, {&target}))
      return;
    known.emplace_back(target.name);
  }
  if (hasWildcards(pattern))
    throw owner.error("'{}' fits no known target{}", pattern, suggestFrom(name, known));
  blame(owner, [&] { target::TargetId::parse(pattern); });
}

std::string pathFrom(const Node& node) {
  std::string path = node.string();
  std::ranges::replace(path, '\\', '/');
  if (path.empty())
    throw node.error("the path is empty");
  return path;
}

std::string fileNameFrom(const Node& node) {
  const std::string& name = node.string();
  if (!isPlainFileName(name))
    throw node.error("'{}' is not a plain file name", name);
  return name;
}

Strings findSources(const Node& pattern, const std::string& folder) {
  const fs::path path = fs::path(pathFrom(pattern)).lexically_normal();
  const fs::path root = folder;
  if (isFile(root / path)) {
    if (!isSource(root / path))
      throw pattern.error(
          "{} is not HIP, OpenCL C, assembly, LLVM IR or PTX, going by its extension, and holds no NVIDIA fatbin",
          path.string());
    return {path};
  }
  Strings found = pathsMatching(root, path);
  std::erase_if(found, [&](const std::string& name) { return !isFile(root / name) || !isSource(root / name); });
  if (found.empty())
    throw pattern.error("no source in {} matches '{}'{}", folder, pattern.text,
                        didYouMean(path.filename().string(), namesIn(root / path.parent_path())));
  return found;
}

} // namespace drywave::workflow
