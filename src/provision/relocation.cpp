// A file's RUNPATH says where the dynamic linker looks for the libraries that this very file needs, and $ORIGIN in it
// stands for the file's folder. It is not inherited, so every bundled library needs one too. Setting LD_LIBRARY_PATH in
// a wrapper would be simpler, but would reach the user's own programs.
#include "provision/relocation.h"

#include "provision/linkage.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"
#include "toolchain/packed.h"

#include <algorithm>
#include <cstring>
#include <deque>

namespace drywave::provision {
namespace {

const fs::path bundleFolder = "lib/bundled";

bool isOneOf(const std::string& library, std::initializer_list<std::string_view> stems) {
  return std::ranges::count(stems, library.substr(0, library.find(".so"))) != 0;
}

/// A process has one copy of each of these, and the system's may be newer than ours.
bool isBasic(const std::string& library) {
  return isOneOf(library, {"ld-linux-x86-64", "libc", "libdl", "libgcc_s", "libm", "libmvec", "libpthread", "libresolv",
                           "librt", "libstdc++", "libutil"});
}

/// These have to fit the machine's GPU and kernel.
bool isDriver(const std::string& library) {
  return isOneOf(library, {"libamd_comgr", "libamdhip64", "libcuda", "libhiprtc", "libhsa-runtime64", "libnvidia-ml"});
}

bool isInSysroot(const fs::path& name) { return isWithin(name, toolchain::packed::sysrootFolder); }

class Relocation {
public:
  explicit Relocation(Staging& staging) : staging_(staging) {
    for (const fs::path& path : fs::recursive_directory_iterator(staging.root())) {
      const fs::path name = path.lexically_relative(staging.root());
      if (isInSysroot(name))
        continue;
      folders_.emplace(name.filename(), name.parent_path());
      if (staging.origins().contains(name))
        pending_.push_back(name);
    }
  }

  SystemNeeds run() {
    for (; !pending_.empty(); pending_.pop_front())
      if (const std::optional<Linkage> linkage = Linkage::read(staging_.root() / pending_.front()))
        relocate(pending_.front(), *linkage);
    return needs_;
  }

private:
  void relocate(const fs::path& name, const Linkage& linkage) {
    std::ranges::for_each(linkage.versions, [this](const std::string& version) { noteVersion(version); });
    // What is not relative stays only as a way to the driver.
    std::vector<std::string> searchPath = linkage.searchPath;
    if (std::ranges::none_of(linkage.needed, isDriver))
      std::erase_if(searchPath, [](const std::string& folder) { return !folder.contains("ORIGIN"); });

    for (const std::string& library : linkage.needed) {
      if (isBasic(library) || isDriver(library) || !bundle(library, name)) {
        needs_.libraries.insert(library);
        continue;
      }
      const fs::path root = staging_.root();
      const std::string way = (root / folders_.at(library)).lexically_relative((root / name).parent_path());
      const std::string entry = way == "." ? "$ORIGIN" : "$ORIGIN/" + way;
      if (std::ranges::count(searchPath, entry) == 0)
        searchPath.insert(searchPath.begin(), entry);
    }
    if (searchPath != linkage.searchPath)
      setSearchPath(name, searchPath);
  }

  /// Returns whether the library is staged, which it is unless this machine lacks it too.
  bool bundle(const std::string& library, const fs::path& user) {
    if (folders_.contains(library))
      return true;
    const std::string found = resolveLibraries(staging_.origins().at(user), LibraryPath::Users)[library];
    if (found.empty())
      return false;
    staging_.addContents(found, bundleFolder / library);
    folders_[library] = bundleFolder;
    pending_.push_back(bundleFolder / library);
    return true;
  }

  void noteVersion(const std::string& version) {
    const size_t mark = version.find('_');
    const std::string family = version.substr(0, mark), number = version.substr(mark + 1);
    if ((family == "GLIBC" || family == "GLIBCXX") && std::isdigit(number[0]) != 0)
      if (std::string& highest = needs_.versions[family]; strverscmp(number.c_str(), highest.c_str()) > 0)
        highest = number;
  }

  void setSearchPath(const fs::path& name, const std::vector<std::string>& folders) const {
    if (!findProgram("patchelf"))
      throw invalidInput("packing a toolchain takes the program patchelf; install the package of that name");
    const ProcessResult result = runProcess({{"patchelf", "--set-rpath", join(folders, ":"), staging_.root() / name}});
    if (!result.status.succeeded())
      throw invalidInput("cannot make {} relocatable: {}", name.string(), result.errors);
  }

  Staging& staging_;
  std::map<std::string, fs::path> folders_; ///< For each staged file's name, where it is.
  std::deque<fs::path> pending_;
  SystemNeeds needs_;
};

} // namespace

SystemNeeds relocate(Staging& staging) { return Relocation(staging).run(); }

std::vector<std::string> librariesFromOutside(const fs::path& root, const SystemNeeds& needs) {
  std::vector<std::string> messages;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    const fs::path name = entry.path().lexically_relative(root);
    if (entry.is_symlink() || !entry.is_regular_file() || isInSysroot(name))
      continue;
    const std::optional<Linkage> linkage = Linkage::read(entry.path());
    if (!linkage || std::ranges::all_of(linkage->needed, isBasic))
      continue;
    std::map<std::string, std::string> found = resolveLibraries(entry.path(), LibraryPath::None);
    for (const std::string& library : linkage->needed)
      if (!needs.libraries.contains(library) && !isWithin(fs::weakly_canonical(found[library]), root))
        messages.push_back(fmt::format("{} does not find the packed {}", name.string(), library));
  }
  return messages;
}

} // namespace drywave::provision
