// What a host program or library asks of the dynamic linker, and what it gets.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace drywave::provision {

struct Linkage {
  std::vector<std::string> needed;
  std::vector<std::string> searchPath; ///< Its RUNPATH or RPATH.
  std::vector<std::string> versions;   ///< Of the symbols that it needs, as in "GLIBC_2.34".

  /// Empty unless the file is x86-64 code that needs shared libraries.
  static std::optional<Linkage> read(const std::string& path);
};

enum class LibraryPath : uint8_t { Users, None };

/// Every library that the file needs, directly or not, with the path that the dynamic linker finds, or an empty one.
/// The folders that `drywave run` adds to LD_LIBRARY_PATH never count.
std::map<std::string, std::string> resolveLibraries(const std::string& path, LibraryPath libraryPath);

/// Whether a program with no RUNPATH would find the library.
bool isLibraryInstalled(const std::string& library);

} // namespace drywave::provision
