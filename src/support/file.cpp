#include "support/file.h"

#include "support/descriptor.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <filesystem>

namespace drywave {
namespace {

namespace fs = std::filesystem;

Error failure(std::string_view action, std::string_view path, int code = errno) {
  return invalidInput("cannot {} {}: {}", action, path, std::generic_category().message(code));
}

Descriptor openForReading(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file)
    throw failure("read", path);
  return file;
}

/// Zero for what states none: a pipe, a device, a file in /proc.
uint64_t statedSize(const Descriptor& file, const std::string& path) {
  struct stat status{};
  const uint64_t size = fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
  limits::checkSize(path, size, limits::file);
  return size;
}

Bytes readToEnd(const Descriptor& file, const std::string& path) {
  constexpr size_t chunkSize = 1 << 16;
  const uint64_t stated = statedSize(file, path);
  Bytes contents;
  contents.reserve(stated);
  Bytes chunk(stated == 0 ? chunkSize : std::min(stated, chunkSize));
  for (ssize_t count = -1; count != 0;) {
    count = read(file.get(), chunk.data(), chunk.size());
    if (count < 0 && errno != EINTR)
      throw failure("read", path);
    if (count > 0 && stated == 0)
      limits::checkSize(path + ", which is no regular file,", contents.size() + count, limits::stream);
    contents.insert(contents.end(), chunk.begin(), chunk.begin() + std::max<ssize_t>(count, 0));
  }
  return contents;
}

bool writeAll(const Descriptor& file, ByteView contents) {
  while (file && !contents.empty()) {
    const ssize_t count = write(file.get(), contents.data(), contents.size());
    if (count >= 0)
      contents = contents.subspan(count);
    else if (errno != EINTR)
      return false;
  }
  return static_cast<bool>(file);
}

fs::file_type typeOf(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

std::string cacheRoot() {
  if (auto folder = environmentVariable("DRYWAVE_CACHE_DIR"))
    return fs::absolute(*folder);
  if (auto folder = environmentVariable("XDG_CACHE_HOME"))
    return fs::absolute(*folder) / "drywave";
  if (auto home = environmentVariable("HOME"))
    return *home + "/.cache/drywave";
  throw invalidInput("there is no folder for the cache: set HOME or DRYWAVE_CACHE_DIR");
}

} // namespace

MappedFile::MappedFile(const std::string& path) {
  const Descriptor file = openForReading(path);
  const size_t size = statedSize(file, path);
  if (size == 0) { // Pipes and empty files cannot be mapped.
    auto copy = std::make_shared<const Bytes>(readToEnd(file, path));
    bytes_ = *copy;
    owner_ = std::move(copy);
    return;
  }
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED)
    throw failure("map", path);
  owner_ = std::shared_ptr<void>(start, [size](void* mapping) { munmap(mapping, size); });
  bytes_ = {static_cast<const uint8_t*>(start), size};
}

Bytes readFile(const std::string& path) { return readToEnd(openForReading(path), path); }

std::string readTextFile(const std::string& path) { return std::string(asText(readFile(path))); }

void writeFile(const std::string& path, ByteView contents, FileMode mode) {
  const fs::file_type type = typeOf(path);
  if (type == fs::file_type::character || type == fs::file_type::fifo) {
    if (!writeAll(Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)), contents))
      throw failure("write", path);
    return;
  }

  static std::atomic<unsigned> drafts;
  const std::string destination = type == fs::file_type::regular ? fs::canonical(path).string() : path;
  const std::string draft = fmt::format("{}.{}-{}.part", destination, getpid(), drafts++);
  const mode_t permissions = mode == FileMode::Executable ? 0777 : 0666;
  if (!writeAll(Descriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions)), contents) ||
      rename(draft.c_str(), destination.c_str()) != 0) {
    const int code = errno;
    unlink(draft.c_str());
    throw failure("write", path, code);
  }
}

bool isFile(const std::string& path) { return typeOf(path) == fs::file_type::regular; }

bool isFolder(const std::string& path) { return typeOf(path) == fs::file_type::directory; }

void createFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw failure("create the folder", path, error.value());
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(environmentVariable("TMPDIR").value_or("/tmp")) {}

TemporaryFolder::TemporaryFolder(const std::string& parent) : path_(fs::absolute(parent) / "drywave-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr)
    throw failure("create a folder in", parent);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void TemporaryFolder::publishAs(const std::string& destination) {
  if (rename(path_.c_str(), destination.c_str()) == 0)
    path_.clear();
  else if (errno != ENOTEMPTY && errno != EEXIST)
    throw failure("create the folder", destination);
}

std::string cacheFolder(std::string_view name) {
  std::string folder = fmt::format("{}/{}", cacheRoot(), name);
  createFolder(folder);
  return folder;
}

} // namespace drywave
