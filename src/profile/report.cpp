#include "profile/report.h"

#include "object/code_object.h"
#include "support/file.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace drywave::profile {
namespace {

constexpr size_t kernelsShown = 5, linesShown = 6;

template <typename Key>
std::vector<std::pair<Key, Counts>> busiestFirst(const std::map<Key, Counts>& sums) {
  std::vector<std::pair<Key, Counts>> ranked(sums.begin(), sums.end());
  std::ranges::sort(ranked, {}, [](const auto& entry) { return std::pair(~entry.second.executions, entry.first); });
  return ranked;
}

std::string rowOf(std::string_view name, const Counts& counts, uint64_t allExecutions) {
  std::string row = fmt::format("  {:<28} {:>15} {:>6} {:>9} {:>10} {:>14}", name, withCommas(counts.executions),
                                shareOf(counts.executions, allExecutions), laneUseOf(counts), coalescingOf(counts),
                                conflictsOf(counts));
  return row.erase(row.find_last_not_of(' ') + 1) + '\n';
}

std::string summaryOf(const Kernel& kernel) {
  const Counts total = kernel.total();
  std::string text = fmt::format("{} on {}: {} launch{}, {} wave{}\n", object::demangle(kernel.name), kernel.target,
                                 withCommas(kernel.launches), kernel.launches == 1 ? "" : "es",
                                 withCommas(kernel.waves), kernel.waves == 1 ? "" : "s");
  text += fmt::format("  {:<28} {:>15} {:>6} {:>9} {:>10} {:>14}\n", "", "instructions", "share", "lane use",
                      "coalescing", "LDS conflicts");
  text += rowOf("all", total, total.executions);
  for (const auto& [unit, counts] : busiestFirst(kernel.byUnit()))
    text += rowOf(unit, counts, total.executions);

  std::vector lines = busiestFirst(kernel.byLine());
  std::erase_if(lines, [](const auto& entry) { return entry.first.file.empty(); });
  lines.resize(std::min(lines.size(), linesShown));
  text += lines.empty() ? "  no source lines; compile with -gline-tables-only to get them\n" : "\n";
  for (const auto& [line, counts] : lines)
    text += rowOf(fmt::format("{}:{}", split(line.file, '/').back(), line.number), counts, total.executions);
  return text;
}

} // namespace

std::string shareOf(uint64_t part, uint64_t whole) {
  return whole == 0 ? "" : fmt::format("{:.1f}%", 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string withCommas(uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", withCommas(number / 1000), number % 1000);
}

std::string summaryOf(const Profile& profile) {
  std::string text;
  for (const Kernel& kernel : std::span(profile.kernels).first(std::min(profile.kernels.size(), kernelsShown)))
    text += summaryOf(kernel) + '\n';
  if (profile.kernels.size() > kernelsShown)
    text += fmt::format("{} more kernels ran fewer instructions; -o DIR has them all.\n",
                        profile.kernels.size() - kernelsShown);
  if (!profile.coverage.empty())
    text += fmt::format("{} of {} lines of device code ran. ",
                        std::ranges::count_if(profile.coverage, [](const auto& line) { return line.second != 0; }),
                        profile.coverage.size());
  return text + "These are counts, and no prediction of time on a GPU.\n";
}

std::string lcovOf(const Profile& profile) {
  std::string text;
  for (auto line = profile.coverage.begin(); line != profile.coverage.end();) {
    const std::string& file = line->first.file;
    text += fmt::format("TN:\nSF:{}\n", file);
    unsigned found = 0, hit = 0;
    for (; line != profile.coverage.end() && line->first.file == file; ++line, ++found) {
      text += fmt::format("DA:{},{}\n", line->first.number, line->second);
      hit += line->second != 0 ? 1 : 0;
    }
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", found, hit);
  }
  return text;
}

void writeReports(const Profile& profile, const std::string& folder) {
  createFolder(folder);
  writeFile(folder + "/profile.json", profile.json());
  writeFile(folder + "/coverage.info", lcovOf(profile));
  writeFile(folder + "/profile.html", pageOf(profile));
}

} // namespace drywave::profile
