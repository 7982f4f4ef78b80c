#pragma once

#include "support/bytes.h"

#include <memory>
#include <string>
#include <string_view>

// Every function here reports a failure as an invalid-input error that names the path and the cause.
namespace drywave {

/// A file's contents, mapped read-only. Copies share the mapping, which lasts as long as the last of them.
class MappedFile {
public:
  explicit MappedFile(const std::string& path);

  ByteView bytes() const { return bytes_; }
  /// Keeps `bytes()` valid for as long as it is held.
  const std::shared_ptr<const void>& owner() const { return owner_; }

private:
  std::shared_ptr<const void> owner_;
  ByteView bytes_;
};

Bytes readFile(const std::string& path);
std::string readTextFile(const std::string& path);

enum class FileMode : uint8_t { Data, Executable };

/// Replaces the file in one step: readers see the old contents or the new, and a failure leaves the old.
/// Devices and pipes, such as /dev/stdout, are written in place.
void writeFile(const std::string& path, ByteView contents, FileMode mode = FileMode::Data);
inline void writeFile(const std::string& path, std::string_view text) { writeFile(path, asBytes(text)); }

bool isFile(const std::string& path);
bool isFolder(const std::string& path);

/// Creates the folder and its parents, unless they exist.
void createFolder(const std::string& path);

/// A new, empty folder, removed with all that it holds when the object goes.
class TemporaryFolder {
public:
  /// In the system's folder for temporary files.
  TemporaryFolder();
  explicit TemporaryFolder(const std::string& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + '/' + std::string(name); }

  /// Gives the folder its lasting name in one step. If another process was first, its folder stays.
  void publishAs(const std::string& destination);

private:
  std::string path_;
};

/// The subfolder `name` of the user's cache, created if need be. The cache is $DRYWAVE_CACHE_DIR, else
/// $XDG_CACHE_HOME/drywave, else ~/.cache/drywave.
std::string cacheFolder(std::string_view name);

} // namespace drywave
