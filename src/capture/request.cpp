// Launches are counted in the folder itself, so that the count holds over all processes and survives a crash: each
// kernel has a file in ".counts", and a launch appends one byte to it.
#include "capture/request.h"

#include "device/signature.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"
#include "support/text.h"

#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

namespace drywave::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char *folderVariable = "DRYWAVE_CAPTURE", *kernelsVariable = "DRYWAVE_CAPTURE_KERNELS",
                     *launchesVariable = "DRYWAVE_CAPTURE_LAUNCHES";

uint64_t launchNumber(const std::string& text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0' || number == 0)
    throw invalidInput("'{}' is not the number of a launch; they count from 1, as in 1,5-8,100-", text);
  return number;
}

/// The kernel's name without namespaces, template arguments and parameters, in letters that suit a file.
std::string shortNameOf(const object::Kernel& kernel) {
  constexpr size_t maxLetters = 80;
  std::string name;
  int depth = 0;
  for (const unsigned char letter : object::demangle(kernel.name)) {
    depth += letter == '<' || letter == '(' ? 1 : letter == '>' || letter == ')' ? -1 : 0;
    if (depth == 0 && (letter == ':' || letter == ' '))
      name.clear();
    else if (depth == 0 && (std::isalnum(letter) != 0 || letter == '_'))
      name += letter;
  }
  return name.empty() ? "kernel" : name.substr(0, maxLetters);
}

std::string tomlString(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text)
    quoted += letter < ' ' || letter == '"' || letter == '\\' || letter == 0x7f ? fmt::format("\\u{:04x}", letter)
                                                                                : std::string(1, letter);
  return quoted + '"';
}

fs::path countsIn(const std::string& folder) { return fs::path(folder) / ".counts"; }

} // namespace

LaunchSet::LaunchSet(std::string text) : text_(std::move(text)) {
  for (const std::string& range : split(text_ == "all" ? "1-" : text_, ',')) {
    const size_t dash = range.find('-');
    const uint64_t first = launchNumber(range.substr(0, dash));
    const uint64_t last = dash == range.npos         ? first
                          : dash + 1 == range.size() ? UINT64_MAX
                                                     : launchNumber(range.substr(dash + 1));
    if (last < first)
      throw invalidInput("the range {} runs backwards", range);
    ranges_.emplace_back(first, last);
  }
}

bool LaunchSet::contains(uint64_t number) const {
  return std::ranges::any_of(ranges_, [&](auto range) { return range.first <= number && number <= range.second; });
}

std::optional<Request> Request::fromEnvironment() {
  const std::optional<std::string> folder = environmentVariable(folderVariable);
  if (!folder)
    return std::nullopt;
  Request request{*folder};
  if (const auto kernels = environmentVariable(kernelsVariable))
    request.kernels = split(*kernels, '\n');
  if (const auto launches = environmentVariable(launchesVariable))
    request.launches = LaunchSet(*launches);
  return request;
}

std::map<std::string, std::optional<std::string>> Request::environment() const {
  return {{folderVariable, folder}, {kernelsVariable, join(kernels, "\n")}, {launchesVariable, launches.text()}};
}

bool Request::wants(const object::Kernel& kernel) const {
  return kernels.empty() || std::ranges::any_of(kernels, [&](const std::string& name) {
           return device::isNamed(kernel, name) || fnmatch(name.c_str(), shortNameOf(kernel).c_str(), 0) == 0;
         });
}

void Request::prepare() {
  if (isFolder(folder) && !fs::is_empty(folder))
    throw invalidInput("{} is not empty, and captures are never overwritten", folder);
  createFolder(countsIn(folder));
  folder = fs::absolute(folder);
}

std::optional<std::string> Request::claim(const object::Kernel& kernel) const {
  const std::string name = shortNameOf(kernel);
  const Descriptor count(open((countsIn(folder) / name).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!count || write(count.get(), "+", 1) != 1)
    throw invalidInput("cannot write to {}: {}", folder, std::generic_category().message(errno));
  const uint64_t number = lseek(count.get(), 0, SEEK_CUR);
  return launches.contains(number) ? std::optional(fmt::format("{}/{}-{}", folder, name, number)) : std::nullopt;
}

Request::Summary Request::conclude(const std::string& shownAs) const {
  Summary summary;
  std::string cases = "# Copy these into a recipe. Paths there are relative to the recipe.\n";
  std::error_code ignored;
  for (const fs::path& count : std::set<fs::path>(fs::directory_iterator(countsIn(folder), ignored), {})) {
    const uint64_t launchCount = fs::file_size(count);
    summary.seen += launchCount;
    for (uint64_t number = 1; number <= launchCount; ++number)
      if (const std::string name = fmt::format("{}-{}", count.filename().string(), number);
          launches.contains(number) && isFolder(fs::path(folder) / name)) {
        ++summary.recorded;
        cases += fmt::format("\n[[case]]\nname = {}\ncapture = {}\n", tomlString(name),
                             tomlString((fs::path(shownAs) / name).string()));
      }
  }
  fs::remove_all(countsIn(folder), ignored);
  if (summary.recorded != 0) {
    summary.casesFile = fs::path(shownAs) / "cases.toml";
    writeFile(fs::path(folder) / "cases.toml", cases);
  }
  return summary;
}

} // namespace drywave::capture
