#include "provision/staging.h"

#include "support/file.h"
#include "support/wildcards.h"

#include <algorithm>

namespace drywave::provision {

bool isWithin(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

void Staging::add(const fs::path& source, const fs::path& name) {
  const fs::path folder = fs::canonical(source.parent_path());
  if (isFile(source) && fs::canonical(source).parent_path() == folder)
    addFrom(folder, folder / source.filename(), name);
  else
    addContents(source, name);
}

void Staging::addMatching(const fs::path& root, const std::string& pattern, const fs::path& folder) {
  for (const std::string& name : pathsMatching(root, pattern))
    add(root / name, folder / name);
}

void Staging::addContents(const fs::path& source, const fs::path& name) {
  const fs::path real = fs::canonical(source);
  addFrom(real, real, name);
}

void Staging::link(const fs::path& name, const fs::path& target) const {
  createFolder((root_ / name).parent_path());
  if (!has(name))
    fs::create_symlink(target, root_ / name);
}

void Staging::addFrom(const fs::path& tree, const fs::path& source, const fs::path& name) {
  if (!fs::exists(source)) // A link that leads nowhere.
    return;
  if (fs::is_symlink(source)) {
    const fs::path real = fs::canonical(source), way = real.lexically_relative(source.parent_path());
    if (!isWithin(real, tree)) {
      addContents(real, name);
      return;
    }
    link(name, way);
    if (isFile(real))
      addFrom(tree, real, (name.parent_path() / way).lexically_normal());
  } else if (isFolder(source)) {
    createFolder(root_ / name);
    for (const fs::path& entry : fs::directory_iterator(source))
      addFrom(tree, entry, name / entry.filename());
  } else if (isFile(source) && !has(name)) {
    createFolder((root_ / name).parent_path());
    fs::copy_file(source, root_ / name);
    fs::permissions(root_ / name, fs::perms::owner_write, fs::perm_options::add);
    origins_[name] = source;
  }
}

} // namespace drywave::provision
