#include "engine/jit/cache.h"

#include "support/error.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

namespace drywave::engine::jit {
namespace {

constexpr uint32_t defaultLimitMiB = 512;
constexpr uint64_t diskBlock = 4096;

/// It covers the key, so a file under another's name counts as damaged too.
std::string checksum(const std::string& key, ByteView object) { return Hasher().add(key).add(object).digest(); }
constexpr size_t checksumSize = 64;

uint64_t sizeOnDisk(uint64_t bytes) { return (bytes + diskBlock - 1) / diskBlock * diskBlock; }

struct StoredFile {
  std::pair<time_t, long> lastUse;
  std::string name;
  uint64_t bytes = 0;
};

std::vector<StoredFile> listFiles(const std::string& folder) {
  std::vector<StoredFile> files;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    struct stat status{};
    if (fstatat(dirfd(listing.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode))
      files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, entry->d_name, sizeOnDisk(status.st_size)});
  }
  return files;
}

} // namespace

Cache Cache::open() {
  uint32_t limitMiB = defaultLimitMiB;
  if (const auto text = environmentVariable("DRYWAVE_JIT_CACHE_MIB"))
    std::from_chars(text->data(), text->data() + text->size(), limitMiB);
  try {
    return {limitMiB == 0 ? "" : cacheFolder("jit"), uint64_t{limitMiB} << 20};
  } catch (const std::exception&) {
    return {"", 0};
  }
}

std::optional<Bytes> Cache::load(const std::string& key) const try {
  if (folder_.empty() || !isFile(pathOf(key)))
    return std::nullopt;
  const Bytes contents = readFile(pathOf(key));
  const ByteView object = ByteView(contents).subspan(std::min(checksumSize, contents.size()));
  if (!asText(contents).starts_with(checksum(key, object)))
    return std::nullopt;
  utimensat(AT_FDCWD, pathOf(key).c_str(), nullptr, 0);
  return Bytes(object.begin(), object.end());
} catch (const Error&) {
  return std::nullopt;
}

void Cache::store(const std::string& key, ByteView object) const try {
  if (!folder_.empty())
    writeFile(pathOf(key), checksum(key, object).append(asText(object)));
} catch (const Error&) {
  return;
}

void Cache::keep(const std::string& key, ByteView object) const {
  store(key, object);
  if (isTrimDue(key, object.size()))
    trim();
}

bool Cache::isTrimDue(const std::string& key, uint64_t bytes) const {
  // Keys are hashes, so they serve as dice, and no process needs to keep a count.
  return std::hash<std::string>()(key) % (limitBytes_ / 16 + 1) < sizeOnDisk(bytes);
}

void Cache::trim() const {
  std::vector<StoredFile> files = listFiles(folder_);
  std::ranges::sort(files, std::greater(), &StoredFile::lastUse);
  uint64_t total = 0;
  for (const StoredFile& file : files)
    if (total += file.bytes; total > limitBytes_ / 4 * 3)
      unlink(pathOf(file.name).c_str());
}

} // namespace drywave::engine::jit
