#include "verify/report.h"

#include "support/text.h"
#include "support/words.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace drywave::verify {
namespace {

std::string indented(const std::string& text) {
  std::string lines;
  for (const std::string& line : split(text, '\n'))
    lines += "  " + printable(line) + '\n';
  return lines;
}

std::string detailsOf(const CandidateReport& candidate) {
  std::string text;
  for (const CaseReport& each : candidate.cases) {
    for (const std::string& message : each.result != Result::Skipped ? each.messages() : Strings())
      text += indented(fmt::format("case {}: {}", each.name, message));
    if (candidate.method.engine == "hip" && each.seconds)
      text += indented(fmt::format("case {}: {:.3f} ms", each.name, *each.seconds * 1e3));
  }
  for (const std::string& problem : candidate.problems)
    text += indented(problem);
  return text;
}

std::string notesOf(const CandidateReport& candidate) {
  std::string text;
  for (const std::string& note : candidate.notes)
    text += indented("note: " + note);
  return text;
}

/// One slip in a recipe draws the same words from every candidate, and they are shown once.
std::string grouped(const std::vector<CandidateReport>& candidates, std::string (*textOf)(const CandidateReport&)) {
  std::vector<std::pair<std::string, Strings>> groups;
  for (const CandidateReport& candidate : candidates) {
    const std::string text = candidate.result != Result::Skipped ? textOf(candidate) : "";
    auto group = std::ranges::find(groups, text, &std::pair<std::string, Strings>::first);
    if (group == groups.end())
      group = groups.insert(group, {text, {}});
    group->second.push_back(printable(candidate.name));
  }
  std::string all;
  for (const auto& [text, names] : groups)
    if (!text.empty())
      all += fmt::format("{}:\n{}\n", names.size() > 1 && groups.size() == 1 ? "All candidates" : join(names), text);
  return all;
}

std::string tableText(const Report::Table& table) {
  std::vector<Strings> lines{table.variants};
  lines.front().insert(lines.front().begin(), "");
  for (const Report::Table::Row& row : table.rows) {
    Strings& line = lines.emplace_back(Strings{row.target});
    for (const CandidateReport* cell : row.cells)
      line.emplace_back(cell == nullptr ? "-" : cell->status() == "failed" ? "FAILED" : cell->status());
  }
  std::vector<size_t> widths(lines.front().size());
  for (const Strings& line : lines)
    for (size_t column = 0; column < line.size(); ++column)
      widths[column] = std::max(widths[column], line[column].size());

  std::string text;
  for (const Strings& line : lines) {
    for (size_t column = 0; column < line.size(); ++column)
      text += fmt::format("{:{}}", printable(line[column]), widths[column] + 2);
    text.replace(text.find_last_not_of(' ') + 1, std::string::npos, "\n");
  }
  return text;
}

} // namespace

std::string_view nameOf(Result result) {
  return std::array{"skipped", "passed", "not-run", "unchecked", "unsupported", "failed", "faulted"}.at(
      std::to_underlying(result));
}

std::string Mismatch::headline() const {
  return reference.empty() ? fmt::format("'{}' breaks the gate {}", output, gate)
                           : fmt::format("'{}' differs from {} (gate: {})", output, reference, gate);
}

std::vector<std::pair<std::string, std::string>> Mismatch::facts() const {
  const auto inFrame = [&](unsigned number) { return frames > 1 ? fmt::format(" in frame {}", number) : ""; };
  std::vector<std::pair<std::string, std::string>> facts{
      {"first", fmt::format("{} element {}{}", type, position, inFrame(frame))},
      {"expected", expected},
      {"found", actual},
      {"count", fmt::format("{} of {}{}", count, counted(elements, "element"), inFrame(frame))}};
  if (frames > 1)
    facts.back().second += fmt::format("; {} of {} frames are wrong", framesWrong, frames);
  if (worstError && std::isinf(*worstError))
    facts.emplace_back("worst", "a NaN or an infinity" + inFrame(worstFrame));
  else if (worstError)
    facts.emplace_back("worst", fmt::format("off by {:.6g}{}; {}", *worstError, inFrame(worstFrame),
                                            worstSteps == UINT64_MAX ? "out of the format's range"
                                                                     : "at most " + counted(worstSteps, "step")));
  if (worstPsnr)
    facts.emplace_back("PSNR", fmt::format("{:.2f} dB at worst", *worstPsnr));
  return facts;
}

std::string Mismatch::text() const {
  std::string text = headline();
  for (const auto& [name, fact] : facts())
    text += fmt::format("\n  {:10}{}", name, fact);
  return picturePath.empty() ? text : fmt::format("{}\n  {:10}{}", text, "picture", picturePath);
}

void CaseReport::add(Result worse, std::string problem) {
  result = std::max(result, worse);
  if (std::ranges::count(problems, problem) == 0)
    problems.push_back(std::move(problem));
}

Strings CaseReport::messages() const {
  Strings all;
  for (const Mismatch& mismatch : mismatches)
    all.push_back(mismatch.text());
  all.insert(all.end(), problems.begin(), problems.end());
  return all;
}

void CandidateReport::add(Result worse, std::string problem) {
  result = std::max(result, worse);
  problems.push_back(std::move(problem));
}

std::string CandidateReport::variantName() const {
  Strings values;
  for (const auto& [axis, value] : variant)
    values.push_back(value);
  return values.empty() ? "default" : join(values, "-");
}

std::string_view CandidateReport::status() const {
  return result == Result::Skipped ? nameOf(result) : nameOf(verdict);
}

Result Report::worst() const {
  Result worst = Result::Skipped;
  for (const CandidateReport& candidate : candidates)
    worst = std::max(worst, candidate.result);
  return worst;
}

Report::Table Report::table() const {
  Table table;
  for (const CandidateReport& candidate : candidates)
    if (std::ranges::count(table.variants, candidate.variantName()) == 0)
      table.variants.push_back(candidate.variantName());
  for (const CandidateReport& candidate : candidates) {
    const size_t column = std::ranges::find(table.variants, candidate.variantName()) - table.variants.begin();
    auto row = std::ranges::find_if(table.rows, [&](const Table::Row& each) {
      return each.target == candidate.target && each.cells[column] == nullptr;
    });
    if (row == table.rows.end())
      row = table.rows.insert(row, {candidate.target, std::vector<const CandidateReport*>(table.variants.size())});
    row->cells[column] = &candidate;
  }
  return table;
}

std::string Report::summary() const {
  Strings parts;
  for (const std::string_view status : {"passed", "failed", "pending", "skipped"})
    if (const auto count = std::ranges::count(candidates, status, &CandidateReport::status);
        count != 0 || parts.empty())
      parts.push_back(fmt::format("{} {}", count, status));
  return join(parts);
}

std::string Report::provenance() const {
  if (candidates.empty())
    return {};
  const workflow::Method& method = candidates.front().method;
  const std::string where =
      method.runtime.empty() ? fmt::format("engine {}, {} numerics", method.engine, method.numerics)
                             : fmt::format("{}; runtime {} {}", method.device, method.runtime, method.runtimeVersion);
  return fmt::format("{} by drywave {} ({}{}){}.", method.hardware ? "Run on hardware" : "Emulated",
                     method.drywaveVersion, where, method.checked ? ", with check" : "",
                     method.hardware ? "" : ", not run on hardware");
}

std::string Report::text() const {
  if (candidates.empty())
    return {};
  return fmt::format("{}{}{}\n{}. {}\n", grouped(candidates, notesOf), grouped(candidates, detailsOf),
                     tableText(table()), summary(), printable(provenance()));
}

} // namespace drywave::verify
