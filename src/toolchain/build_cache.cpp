// Which headers a build reads is known only afterwards, so the cache has two levels:
//
//     builds/REQUEST/ENTRY/output/NAME   the result
//                         /warnings      what the compiler printed
//                         /inputs        the hash of the result, then "HASH PATH" for each file that was read
//
// REQUEST hashes all that is known beforehand. A lookup takes the entry below it whose files still have their hashes.
// Entries appear in one step and never change, so any number of processes may share the cache.
#include "support/file.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/text.h"
#include "toolchain/compile.h"
#include "toolchain/source.h"
#include "toolchain/sycl.h"

#include <filesystem>

namespace drywave::toolchain {
namespace {

namespace fs = std::filesystem;
using Time = fs::file_time_type;

constexpr size_t nameLength = 24;
constexpr std::chrono::days unusedLifetime{30};

Time changeTime(const fs::path& path) {
  std::error_code ignored;
  return fs::last_write_time(path, ignored);
}

std::string keyOf(const Toolchain& toolchain, const CompileRequest& request) {
  Hasher key;
  key.add(DRYWAVE_DRIVER_HASH).add(installation::root());
  const std::string compiler = request.sycl ? syclCompilerOf(toolchain).driver : toolchain.compiler;
  key.add(request.sycl).add(compiler).add(changeTime(compiler).time_since_epoch().count());
  key.add(toolchain.hipRoot).add(toolchain.hipRuntime).add(toolchain.deviceLibraries);
  key.add(changeTime(toolchain.deviceLibraries).time_since_epoch().count());
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
    key.add(environmentVariable(variable).value_or(""));

  key.add(std::to_underlying(request.emit)).add(request.optimisation).add(request.lineTables);
  key.add(request.ptx.kernel).add(request.ptx.module.value_or(0));
  for (const auto* list :
       {&request.sources, &request.includeFolders, &request.defines, &request.libraries, &request.flags}) {
    key.add(list->size());
    for (const std::string& item : *list)
      key.add(item);
  }
  for (const target::TargetId& target : request.targets)
    key.add(target.str());
  for (const std::string& source : request.sources)
    key.add(readFile(source));
  return key.digest().substr(0, nameLength);
}

std::string hashOfFile(const std::string& path) { return isFile(path) ? hashOf(readFile(path)) : "missing"; }

/// A shared library is read again whenever the program starts, so a change to it needs no new build.
bool isSharedLibrary(std::string_view path) { return path.ends_with(".so") || path.contains(".so."); }

class Entry {
public:
  Entry(fs::path folder, const std::string& name) : folder_(std::move(folder)), output_(folder_ / "output" / name) {}

  void write(const Compiled& compiled, const std::string& inputs, FileMode mode) const {
    createFolder(output_.parent_path());
    writeFile(output_, compiled.contents, mode);
    writeFile(folder_ / "warnings", compiled.warnings);
    writeFile(folder_ / "inputs", hashOf(compiled.contents) + '\n' + inputs + "end");
  }

  bool isCurrent() const {
    if (!isFile(folder_ / "inputs") || !isFile(folder_ / "warnings"))
      return false;
    const std::vector<std::string> lines = split(readTextFile(folder_ / "inputs"), '\n');
    if (lines.back() != "end" || lines.front() != hashOfFile(output_))
      return false;
    for (const std::string& line : std::span(lines).subspan(1, lines.size() - 2))
      if (const size_t space = line.find(' '); line.substr(0, space) != hashOfFile(line.substr(space + 1)))
        return false;
    return true;
  }

  CachedBuild use() const {
    std::error_code ignored;
    fs::last_write_time(folder_.parent_path(), Time::clock::now(), ignored);
    return {output_, readTextFile(folder_ / "warnings")};
  }

private:
  fs::path folder_;
  fs::path output_;
};

std::string describeInputs(const Compiled& compiled, Time start) {
  std::string lines;
  for (const std::string& path : compiled.filesRead) {
    if (isSharedLibrary(path))
      continue;
    // Nobody knows which version of a file the compiler saw if it was saved during the build.
    const std::string hash = hashOfFile(path);
    const bool isUncertain = changeTime(path) > start && changeTime(path) <= Time::clock::now();
    lines += fmt::format("{} {}\n", isUncertain ? "unknown" : hash, path);
  }
  return lines;
}

void removeUnused(const fs::path& cache) {
  std::error_code ignored;
  for (const fs::path& builds : fs::directory_iterator(cache, ignored))
    if (changeTime(builds) < Time::clock::now() - unusedLifetime)
      fs::remove_all(builds, ignored);
}

} // namespace

CachedBuild compileCached(const Toolchain& toolchain, const CompileRequest& request) {
  if (request.sources.empty())
    throw invalidInput("there is no source to compile");
  const Time start = Time::clock::now();
  const std::string name = Source::classifyForKernels(request.sources.front()).stem();
  const fs::path cache = cacheFolder("builds");
  const fs::path builds = cache / keyOf(toolchain, request);
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator(builds, ignored))
    if (const Entry entry(folder, name); entry.isCurrent())
      return entry.use();

  const Compiled compiled = compile(toolchain, request);
  const std::string inputs = describeInputs(compiled, start);
  removeUnused(cache);
  createFolder(builds);
  TemporaryFolder draft(cache);
  Entry(draft.path(), name)
      .write(compiled, inputs, request.emit == Emit::Executable ? FileMode::Executable : FileMode::Data);
  // The draft's unique name keeps a damaged entry from standing in the way of its replacement.
  const fs::path folder = builds / fs::path(draft.path()).filename();
  draft.publishAs(folder);
  return Entry(folder, name).use();
}

} // namespace drywave::toolchain
