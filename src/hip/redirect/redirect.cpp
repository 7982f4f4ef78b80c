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

/// Whether the file is that library, perhaps under a name with the rest of its version.
bool isNameOf(std::string_view file, std::string_view library) {
  return file.starts_with(library) && (file.size() == library.size() || file[library.size()] == '.');
}

/// The one of our libraries that takes the file's place, or null.
const char* replacementOf(std::string_view file) {
  // A name without a version means the first that fits.
  constexpr std::array ours{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",     "libhiprtc.so.7",
                            "libhiprtc.so.6",   "libhiprtc.so.5",   "libhsa-runtime64.so.1"};
  for (const char* library : ours)
    if (isNameOf(file, library) || (file.ends_with(".so") && isNameOf(library, file)))
      return library;
  return nullptr;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] unsigned la_version(unsigned version) { return version; }

extern "C" [[gnu::visibility("default")]] char* la_objsearch(const char* name, uintptr_t* /*cookie*/, unsigned stage) {
  const char* slash = std::strrchr(name, '/');
  const char* library = replacementOf(slash != nullptr ? slash + 1 : name);
  Dl_info self;
  if (stage != LA_SER_ORIG || library == nullptr || dladdr(reinterpret_cast<void*>(&replacementOf), &self) == 0)
    return const_cast<char*>(name);

  static std::array<char, PATH_MAX> path; // The linker's lock guards it.
  const int folderLength = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
  std::snprintf(path.data(), path.size(), "%.*s/%s", folderLength, self.dli_fname, library);
  return path.data();
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
