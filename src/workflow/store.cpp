// Whatever is added to the folder is first written to ".draft", flushed to the disk, and then renamed. Writers take
// turns by a lock that the system lifts when its holder dies, so a draft that one finds is the leftover of a kill.
#include "workflow/store.h"

#include "support/checksum.h"
#include "support/file.h"
#include "workflow/build_info.h"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>

namespace drywave::workflow {
namespace {

namespace fs = std::filesystem;

Error systemFailure(std::string_view action, const fs::path& path) {
  return invalidInput("cannot {} {}: {}", action, path.string(), std::generic_category().message(errno));
}

void removeQuietly(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void checkWhole(const fs::path& candidate, const std::string& inputHash) {
  const BuildInfo info = BuildInfo::read(candidate);
  if (info.inputHash != inputHash)
    throw invalidInput("it was built from other inputs");
  for (const HashedFile& file : info.files())
    if (sha256Of(readFile(candidate / file.name)) != file.sha256)
      throw invalidInput("{} has changed since it was built", file.name);
}

} // namespace

Draft::Draft(const std::string& store)
    : lock_(open((store + "/.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)), path_(store + "/.draft") {
  if (!lock_ || TEMP_FAILURE_RETRY(flock(lock_.get(), LOCK_EX)) != 0)
    throw systemFailure("lock", store);
  removeQuietly(path_);
}

Draft::~Draft() { removeQuietly(path_); }

void Draft::write(const Files& files) const {
  createFolder(path_);
  for (const auto& [name, contents] : files) {
    writeFile(pathOf(name), contents);
    flush(pathOf(name));
  }
  flush(path_);
}

/// Some file systems report a full disk only here, and some cannot flush at all.
void flush(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || (fsync(file.get()) != 0 && errno != EINVAL))
    throw systemFailure("write", path);
}

void moveTo(const std::string& source, const std::string& destination) {
  if (rename(source.c_str(), destination.c_str()) != 0)
    throw systemFailure("create", destination);
}

Store::Store(std::string folder) : folder_(std::move(folder)) {
  createFolder(folder_);
  const Draft early(folder_); // Finds out before compiling that the folder cannot be written.
}

std::string Store::pathOf(const std::string& name) const { return fs::path(folder_) / name; }

bool Store::holds(const std::string& name, const std::string& inputHash) const {
  if (!isFolder(pathOf(name)))
    return false;
  try {
    checkWhole(pathOf(name), inputHash);
  } catch (const Error& error) {
    throw invalidInput("{} is in the way: {}; a candidate is never overwritten, so remove it to build it again",
                       pathOf(name), error.what());
  }
  return true;
}

void Store::publish(const std::string& name, const Files& files) const {
  const Draft draft(folder_);
  if (isFolder(pathOf(name)))
    return;
  draft.write(files);
  moveTo(draft.path(), pathOf(name));
}

std::string Store::keepFailure(const std::string& label, const Files& files) const {
  std::string destination = pathOf("failed/" + label);
  const Draft draft(folder_);
  draft.write(files);
  createFolder(pathOf("failed"));
  removeQuietly(destination);
  moveTo(draft.path(), destination);
  return destination;
}

void Store::forgetFailure(const std::string& label) const {
  const Draft turn(folder_);
  removeQuietly(pathOf("failed/" + label));
  rmdir(pathOf("failed").c_str()); // Only if that was the last.
}

void Store::recordLatestBuild(const std::string& record) const {
  const std::string name = "latest-build.json";
  const Draft draft(folder_);
  draft.write({{name, record}});
  moveTo(draft.pathOf(name), pathOf(name));
}

} // namespace drywave::workflow
