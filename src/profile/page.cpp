#include "object/code_object.h"
#include "profile/report.h"
#include "support/error.h"
#include "support/file.h"
#include "support/markup.h"
#include "support/text.h"

#include <set>

namespace drywave::profile {
namespace {

constexpr std::string_view head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>drywave profile</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.4 system-ui, sans-serif; margin: 2em; }
h2, h3 { overflow-wrap: anywhere; }
table { border-collapse: collapse; margin: .5em 0 1em; font-variant-numeric: tabular-nums; }
th, td { padding: 0 .7em; text-align: right; white-space: nowrap; }
th { border-bottom: 1px solid gray; }
tr > :last-child { text-align: left; }
.code td:last-child { font: 13px ui-monospace, monospace; white-space: pre; tab-size: 4; }
.share { background: linear-gradient(to right, #e9730c88 var(--share), transparent 0); }
.unrun { background: #e0303030; }
summary { cursor: pointer; }
</style>
<h1>drywave profile</h1>
<p>Instructions are counted once for each wave. <b>Lane use</b> is the share of lanes that were active in vector
instructions. <b>Coalescing</b> is the share of the 64-byte segments of global memory that lanes asked for.
<b>LDS conflicts</b> is the share of passes that bank conflicts added. Code that never ran is <span class="unrun">red</span>.
None of this predicts time on a GPU.</p>
)";

std::string tableOf(std::string_view style, std::string_view lastColumn, std::string_view rows) {
  return fmt::format(
      "<table class=\"{}\"><tr><th>instructions<th>share<th>lane use<th>coalescing<th>LDS conflicts<th>{}\n"
      "{}</table>\n",
      style, lastColumn, rows);
}

/// `markup` is trusted.
std::string rowOf(const Counts& counts, uint64_t allExecutions, std::string_view markup, bool unrun = false) {
  const char* start = unrun ? "<tr class=\"unrun\">" : "<tr>";
  if (counts.executions == 0)
    return fmt::format("{}<td colspan=\"5\"><td>{}\n", start, markup);
  return fmt::format("{0}<td>{1}<td class=\"share\" style=\"--share:{2}\">{2}<td>{3}<td>{4}<td>{5}<td>{6}\n", start,
                     withCommas(counts.executions), shareOf(counts.executions, allExecutions), laneUseOf(counts),
                     coalescingOf(counts), conflictsOf(counts), markup);
}

std::vector<std::string> linesOfFile(const std::string& path) try {
  return isFile(path) ? split(readTextFile(path), '\n') : std::vector<std::string>();
} catch (const Error&) {
  return {};
}

/// The stretches of one file in which the kernel has code, with a little around them.
std::string sourceOf(const Profile& profile, const Kernel& kernel, const std::string& file,
                     const std::set<unsigned>& numbers) {
  constexpr unsigned context = 2;
  const std::vector<std::string> text = linesOfFile(file);
  std::map<Line, Counts> sums = kernel.byLine();
  const uint64_t all = kernel.total().executions;
  std::string rows;
  unsigned next = 1;
  for (const unsigned own : numbers)
    for (unsigned number = std::max(next, own - std::min(own, context)); number <= own + context; ++number) {
      if (number > text.size() && !numbers.contains(number))
        continue;
      if (std::exchange(next, number + 1) != number && !rows.empty())
        rows += rowOf({}, all, "&#8942;");
      const auto threads = profile.coverage.find({file, number});
      rows += rowOf(sums[{file, number}], all,
                    fmt::format("{:>5}  {}", number, number <= text.size() ? escapeMarkup(text[number - 1]) : ""),
                    threads != profile.coverage.end() && threads->second == 0);
    }
  return tableOf("code", escapeMarkup(file), rows);
}

std::string sectionOf(const Profile& profile, const Kernel& kernel, size_t number) {
  const uint64_t all = kernel.total().executions;
  std::string page = fmt::format("<h2 id=\"k{}\">{}</h2>\n<p>{}; launches: {}; waves: {}</p>\n", number,
                                 escapeMarkup(object::demangle(kernel.name)), escapeMarkup(kernel.target),
                                 withCommas(kernel.launches), withCommas(kernel.waves));
  std::string units, instructions;
  for (const auto& [unit, counts] : kernel.byUnit())
    units += rowOf(counts, all, escapeMarkup(unit));
  page += tableOf("", "unit", units);

  std::map<std::string, std::set<unsigned>> files;
  for (const auto& [address, instruction] : kernel.instructions) {
    if (!instruction.line.file.empty())
      files[instruction.line.file].insert(instruction.line.number);
    instructions += rowOf(instruction.counts, all, fmt::format("{:>6x}  {}", address, escapeMarkup(instruction.text)),
                          instruction.counts.executions == 0);
  }
  for (const auto& [file, numbers] : files)
    page += sourceOf(profile, kernel, file, numbers);
  return page + fmt::format("<details{}><summary>Machine code</summary>\n{}</details>\n", files.empty() ? " open" : "",
                            tableOf("code", "instruction", instructions));
}

} // namespace

std::string pageOf(const Profile& profile) {
  uint64_t all = 0;
  for (const Kernel& kernel : profile.kernels)
    all += kernel.total().executions;
  std::string index, sections;
  for (size_t number = 0; const Kernel& kernel : profile.kernels) {
    index += rowOf(kernel.total(), all,
                   fmt::format("<a href=\"#k{}\">{}</a>", number, escapeMarkup(object::demangle(kernel.name))));
    sections += sectionOf(profile, kernel, number++);
  }
  return fmt::format("{}{}{}</html>\n", head, tableOf("", "kernel", index), sections);
}

} // namespace drywave::profile
