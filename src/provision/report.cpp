#include "provision/report.h"

#include "inspect/json_writer.h"
#include "support/text.h"
#include "support/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace drywave::provision {
namespace {

void printTrials(const std::vector<Trial>& trials) {
  const auto columns = std::ranges::count(trials, trials.front().target, &Trial::target);
  const auto printRow = [&](std::string line, std::span<const Trial> cells, auto textOf) {
    for (const Trial& trial : cells)
      line += fmt::format("{:<9}", textOf(trial));
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  };
  printRow(std::string(17, ' '), std::span(trials).first(columns), [](const Trial& trial) { return trial.language; });
  for (size_t i = 0; i < trials.size(); i += columns)
    printRow(fmt::format("{:<16} ", trials[i].target), std::span(trials).subspan(i, columns),
             [](const Trial& trial) { return trial.passed() ? "passed" : "FAILED"; });

  // One cause tends to fail a language on every target.
  std::set<std::string> shown;
  for (const Trial& trial : trials)
    if (!trial.passed() && shown.insert(trial.language + trial.failedAt).second)
      fmt::print("\n{} on {} failed to {}:\n  {}\n", trial.language, trial.target, trial.failedAt,
                 join(split(trial.message, '\n'), "\n  "));
}

} // namespace

void printText(const Packed& result) {
  const CheckReport& report = result.report;
  if (!report.trials.empty()) {
    fmt::print("{}: {}\n\n", result.archive.empty() ? report.root : result.archive, printable(report.version));
    printTrials(report.trials);
  }
  if (!report.unknownTargets.empty())
    fmt::print("\nThe compiler does not know {}.\n", join(report.unknownTargets));
  for (const Diagnosis& diagnosis : report.diagnoses)
    fmt::print("\n{}: {} [{}]\n  remedy: {}\n", diagnosis.isError ? "error" : "warning", diagnosis.problem,
               diagnosis.name, diagnosis.remedy);
  fmt::print("\n{} of {} passed{}\n", std::ranges::count_if(report.trials, &Trial::passed),
             counted(report.trials.size(), "trial"),
             result.archive.empty() || report.passed() ? "" : "; the archive stays, but without CHECKS-PASSED");
}

void printJson(const Packed& result) {
  const CheckReport& report = result.report;
  inspect::JsonWriter json;
  if (result.archive.empty()) {
    json.text("root", report.root);
  } else {
    json.text("archive", result.archive);
    json.text("sha256", result.sha256);
  }
  json.text("version", report.version);
  json.flag("passed", report.passed());
  json.objects("trials", report.trials, [&](const Trial& trial) {
    json.text("language", trial.language);
    json.text("target", trial.target);
    trial.passed() ? json.null("failedAt") : json.text("failedAt", trial.failedAt);
    json.text("message", trial.message);
  });
  json.texts("unknownTargets", report.unknownTargets);
  json.objects("diagnoses", report.diagnoses, [&](const Diagnosis& diagnosis) {
    json.text("name", diagnosis.name);
    json.text("severity", diagnosis.isError ? "error" : "warning");
    json.text("problem", diagnosis.problem);
    json.text("remedy", diagnosis.remedy);
  });
  json.finish();
}

} // namespace drywave::provision
