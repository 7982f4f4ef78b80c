// Makes a program load our libamdhip64, wherever it looks for one.
//
// LD_LIBRARY_PATH loses to an RPATH and to a dlopen by full path. LD_PRELOAD would have to load all three versions,
// whose symbols clash. But the dynamic linker lets a library named in LD_AUDIT rewrite every name that it is about to
// search for; see rtld-audit(7).
#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace {

/// The version of HIP that a file's name asks for, or zero when it is not a runtime that we have.
char requestedVersion(std::string_view file) {
  constexpr std::string_view stem = "libamdhip64.so";
  if (!file.starts_with(stem))
    return 0;
  file.remove_prefix(stem.size());
  if (file.empty())
    return '7';
  const bool isOurs = file.size() >= 2 && file[0] == '.' && file[1] >= '5' && file[1] <= '7';
  return isOurs && (file.size() == 2 || file[2] == '.') ? file[1] : '\0';
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] unsigned la_version(unsigned version) { return version; }

extern "C" [[gnu::visibility("default")]] char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned stage) {
  const char* slash = std::strrchr(name, '/');
  const char version = requestedVersion(slash != nullptr ? slash + 1 : name);
  Dl_info self;
  if (stage != LA_SER_ORIG || version == 0 || dladdr(reinterpret_cast<void*>(&requestedVersion), &self) == 0)
    return const_cast<char*>(name);

  static std::array<char, PATH_MAX> path; // The linker's lock guards it.
  const int folderLength = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
  std::snprintf(path.data(), path.size(), "%.*s/libamdhip64.so.%c", folderLength, self.dli_fname, version);
  return path.data();
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
