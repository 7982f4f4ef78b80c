#include "workflow/candidate.h"

#include "support/checksum.h"
#include "support/file.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace drywave::workflow {
namespace {

namespace fs = std::filesystem;

bool isCandidate(const fs::path& folder) { return isFile(folder / BuildInfo::fileName); }

Strings foldersMeantBy(const std::string& path, Strings& notBuilt) {
  if (isCandidate(path))
    return {path};
  if (!isFolder(path))
    throw invalidInput("{} is not a folder", path);
  const std::optional<LatestBuild> latest = LatestBuild::read(path);
  if (!latest)
    return candidateFoldersIn(path);
  notBuilt.insert(notBuilt.end(), latest->failed.begin(), latest->failed.end());
  Strings folders;
  for (const std::string& name : latest->candidates)
    if (!isCandidate(folders.emplace_back(fs::path(path) / name)))
      throw invalidInput("{} belongs to the latest build, but is gone; build again", folders.back());
  return folders;
}

} // namespace

BuiltCandidate BuiltCandidate::read(const std::string& folder) {
  BuildInfo info = BuildInfo::read(fs::path(folder) / BuildInfo::fileName);
  return {fs::canonical(folder), std::move(info)};
}

std::string BuiltCandidate::name() const { return fs::path(folder).filename(); }

std::string BuiltCandidate::parent() const { return fs::path(folder).parent_path(); }

std::string BuiltCandidate::label() const {
  std::string label = info.architecture;
  std::ranges::replace(label, ':', '_');
  for (const auto& [axis, value] : info.variant)
    label += '-' + value;
  return label;
}

std::string BuiltCandidate::damage() const {
  for (const HashedFile& file : info.files()) {
    if (!isFile(pathOf(file.name)))
      return fmt::format("{} is missing", file.name);
    if (sha256Of(readFile(pathOf(file.name))) != file.sha256)
      return fmt::format("{} has changed since it was built", file.name);
  }
  return {};
}

Variables stillDeclared(Variables variables, const Node& recipeRoot) {
  const Node* declared = recipeRoot.find("var");
  std::erase_if(variables, [&](auto& each) { return declared == nullptr || declared->find(each.first) == nullptr; });
  return variables;
}

Strings candidateFoldersIn(const std::string& folder) {
  Strings folders;
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder, ignored))
    if (!entry.filename().string().starts_with('.') && isCandidate(entry))
      folders.push_back(entry);
  std::ranges::sort(folders);
  return folders;
}

FoundCandidates findCandidates(const Strings& paths) {
  FoundCandidates found;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    const Strings folders = foldersMeantBy(path, found.notBuilt);
    if (folders.empty())
      throw invalidInput("{} is no candidate, and holds none that was built", path);
    for (const std::string& folder : folders)
      if (BuiltCandidate candidate = BuiltCandidate::read(folder); seen.insert(candidate.folder).second)
        found.candidates.push_back(std::move(candidate));
  }
  if (found.candidates.empty())
    throw invalidInput("no candidate was named");
  return found;
}

} // namespace drywave::workflow
