#include "provision/debian.h"

#include "support/process.h"
#include "support/text_file.h"

#include <span>

namespace drywave::provision::debian {
namespace {

using Strings = std::vector<std::string>;

Strings query(const Strings& options, std::span<const std::string> subjects) {
  if (subjects.empty() || !findProgram("dpkg-query"))
    return {};
  constexpr size_t batch = 4000; // Well within what a command line holds.
  Command command{{"dpkg-query"}, {{"LC_ALL", "C"}}};
  command.arguments.insert(command.arguments.end(), options.begin(), options.end());
  command.arguments.insert(command.arguments.end(), subjects.begin(),
                           subjects.begin() + std::min(batch, subjects.size()));
  Strings lines = linesOf(asBytes(runProcess(command).output));
  for (std::string& line : query(options, subjects.subspan(std::min(batch, subjects.size()))))
    lines.push_back(std::move(line));
  return lines;
}

} // namespace

std::map<std::string, std::string> ownersOf(const Strings& files) {
  // /lib is a link to /usr/lib, and the database may know a file by either name.
  std::map<std::string, std::string> spellings;
  for (const std::string& file : files) {
    spellings[file] = file;
    if (file.starts_with("/usr/lib"))
      spellings[file.substr(std::string_view("/usr").size())] = file;
  }
  Strings names;
  for (const auto& [name, file] : spellings)
    names.push_back(name);

  std::map<std::string, std::string> owners;
  for (const std::string& line : query({"--search"}, names)) // As in "libc6:amd64, other: /lib/libc.so.6".
    if (const size_t end = line.find(": /"); end != std::string::npos && !line.contains("diversion "))
      if (const auto spelling = spellings.find(line.substr(end + 2)); spelling != spellings.end())
        owners[spelling->second] = line.substr(0, std::min(end, line.find(',')));
  return owners;
}

Strings filesOf(const std::string& package) { return query({"--listfiles"}, {&package, 1}); }

Strings describe(const Strings& packages) {
  return query({"--show", "--showformat=${Package} ${Version} (source package ${source:Package})\\n"}, packages);
}

bool isInstalled(const std::string& package) {
  return query({"--show", "--showformat=${db:Status-Status}\\n"}, {&package, 1}) == Strings{"installed"};
}

} // namespace drywave::provision::debian
