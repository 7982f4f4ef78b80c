// A rename replaces one file atomically, but a code object and its sidecars must change together, in a folder that may
// be a program's own and so cannot be swapped as a whole. The way is a switch that all those files pass through:
//
//   1. ".drywave/change" gets the folders "old" and "new", and a link "current" to "old".
//   2. Each file becomes a link to its namesake in "current". Nothing has changed for a reader.
//   3. One rename points "current" at "new". Everything has changed.
//   4. Each link becomes the file that it leads to, and "old" moves to ".drywave/replaced/N".
//
// Step 4 does not care which way the switch stands, so it also undoes a change that was stopped before step 3.
#include "package/prefix.h"

#include "support/error.h"
#include "support/file.h"

#include <csignal>
#include <set>

namespace drywave::package {
namespace {

namespace fs = std::filesystem;
using workflow::flush;
using workflow::moveTo;

fs::file_type typeOf(const fs::path& path) { return fs::symlink_status(path).type(); }
bool isAbsent(const fs::path& path) { return typeOf(path) == fs::file_type::not_found; }

void requireAbsentOr(fs::file_type type, const fs::path& path) {
  if (!isAbsent(path) && typeOf(path) != type)
    throw invalidInput("{} is in the way: it is {}", path.string(),
                       fs::is_symlink(path)             ? "a link, which could lead outside the prefix"
                       : type == fs::file_type::regular ? "not a file"
                                                        : "not a folder");
}

fs::path createOwnFolder(const fs::path& path) {
  requireAbsentOr(fs::file_type::directory, path);
  createFolder(path);
  return path;
}

/// A second name is as good as a copy, since no file here is ever written in place.
void duplicate(const fs::path& source, const fs::path& destination) {
  if (link(source.c_str(), destination.c_str()) != 0) {
    fs::copy_file(source, destination);
    flush(destination);
  }
}

std::set<fs::path> filesBelow(const fs::path& folder) {
  std::set<fs::path> names;
  if (isFolder(folder))
    for (const fs::path& path : fs::recursive_directory_iterator(folder))
      if (isFile(path))
        names.insert(path.lexically_relative(folder));
  return names;
}

/// What the file `name` is a link to while it is diverted.
fs::path detourOf(const fs::path& name) {
  return (".drywave/change/current" / name).lexically_relative(name.has_parent_path() ? name.parent_path() : ".");
}

/// Lets Ctrl-C wait for a moment, so that only a kill leaves anything to clear up.
class DeferredSignals {
public:
  DeferredSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier_);
  }
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

private:
  sigset_t earlier_{};
};

} // namespace

Prefix::Prefix(const std::string& folder)
    : root_(folder), state_(createOwnFolder(root_ / ".drywave")), change_(state_ / "change"), draft_(state_) {
  settle();
}

std::optional<std::string> Prefix::read(const std::string& name) const {
  for (fs::path folder = fs::path(name).parent_path(); !folder.empty(); folder = folder.parent_path())
    requireAbsentOr(fs::file_type::directory, root_ / folder);
  requireAbsentOr(fs::file_type::regular, root_ / name);
  return isAbsent(root_ / name) ? std::nullopt : std::optional(readTextFile(root_ / name));
}

Prefix::Outcome Prefix::apply(Changes changes) {
  std::erase_if(changes, [&](const auto& change) { return read(change.first) == change.second; });
  if (changes.empty())
    return {};

  const DeferredSignals deferred;
  prepare(changes);
  try {
    for (const auto& [name, contents] : changes)
      divert(name);
    pointAt("new", change_ / "current");
  } catch (...) {
    settle();
    throw;
  }
  try {
    return {changes.size(), settle()};
  } catch (const std::runtime_error& error) {
    throw invalidInput("the new files are in place, but some are still links; install again: {}", error.what());
  }
}

void Prefix::prepare(const Changes& changes) const {
  const fs::path draft = draft_.path();
  for (const auto& [name, contents] : changes) {
    if (contents) {
      createFolder((draft / "new" / name).parent_path());
      writeFile(draft / "new" / name, *contents);
      flush(draft / "new" / name);
    }
    if (!isAbsent(root_ / name)) {
      createFolder((draft / "old" / name).parent_path());
      duplicate(root_ / name, draft / "old" / name);
    }
  }
  fs::create_symlink("old", draft / "current");
  for (const fs::path& path : fs::recursive_directory_iterator(draft))
    if (typeOf(path) == fs::file_type::directory)
      flush(path);
  flush(draft);
  moveTo(draft, change_);
  flush(state_);
}

void Prefix::divert(const std::string& name) const {
  const fs::path path = root_ / name;
  if (fs::create_directories(path.parent_path()))
    flush(root_);
  pointAt(detourOf(name), path);
}

void Prefix::pointAt(const fs::path& target, const fs::path& link) const {
  fs::create_symlink(target, change_ / "next");
  moveTo(change_ / "next", link);
  flush(link.parent_path());
}

std::string Prefix::settle() const {
  if (isAbsent(change_))
    return {};
  std::set<fs::path> names = filesBelow(change_ / "old");
  names.merge(filesBelow(change_ / "new"));
  for (const fs::path& name : names)
    if (fs::is_symlink(root_ / name) && fs::read_symlink(root_ / name) == detourOf(name))
      restoreFile(name);

  std::string keptIn = fs::read_symlink(change_ / "current") == "new" ? keepOldFiles() : "";
  moveTo(change_, draft_.path());
  fs::remove_all(draft_.path());
  return keptIn;
}

void Prefix::restoreFile(const fs::path& name) const {
  const fs::path path = root_ / name, file = change_ / "current" / name, next = change_ / "next";
  if (isAbsent(file)) {
    fs::remove(path);
  } else {
    fs::remove(next);
    duplicate(file, next);
    moveTo(next, path);
  }
  flush(path.parent_path());
  if (name.has_parent_path())
    rmdir(path.parent_path().c_str()); // Only if the change had made it, and it is empty again.
}

std::string Prefix::keepOldFiles() const {
  if (isAbsent(change_ / "old"))
    return {};
  const fs::path shelf = createOwnFolder(state_ / "replaced");
  uint64_t last = 0;
  for (const fs::path& earlier : fs::directory_iterator(shelf))
    last = std::max<uint64_t>(last, std::strtoul(earlier.filename().c_str(), nullptr, 10));
  const fs::path place = shelf / std::to_string(last + 1);
  moveTo(change_ / "old", place);
  flush(shelf);
  return place;
}

} // namespace drywave::package
