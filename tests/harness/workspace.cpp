#include "harness/workspace.h"

#include "support/installation.h"

#include <unistd.h>

#include <filesystem>
#include <ostream>

namespace drywave::harness {

namespace fs = std::filesystem;

std::string projectFile(std::string_view path) {
  return (fs::path(installation::root()) / DRYWAVE_SOURCE_DIR / path).lexically_normal();
}

std::string testCacheFolder() { return installation::root() + "/test-cache"; }

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit status " << outcome.status << "\n--- standard output\n"
                << outcome.output << "--- standard error\n"
                << outcome.errors;
}

Workspace::Workspace() {
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (const std::string_view text = *entry; text.starts_with("DRYWAVE_"))
      environment_[std::string(text.substr(0, text.find('=')))] = std::nullopt;
  environment_["ROCM_PATH"] = std::nullopt;
  environment_["DRYWAVE_CACHE_DIR"] = testCacheFolder();
}

std::string Workspace::write(std::string_view name, std::string_view contents) const {
  std::string file = path(name);
  createFolder(fs::path(file).parent_path());
  writeFile(file, contents);
  return file;
}

Outcome Workspace::drywave(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), installation::program());
  return run(std::move(arguments));
}

Outcome Workspace::run(std::vector<std::string> arguments) const {
  ProcessResult result = runProcess(command(std::move(arguments)));
  return {result.status.code, std::move(result.output), std::move(result.errors)};
}

Command Workspace::command(std::vector<std::string> arguments) const {
  return {std::move(arguments), environment_, folder_.path()};
}

} // namespace drywave::harness
