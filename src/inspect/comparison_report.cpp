#include "inspect/comparison.h"
#include "inspect/json_writer.h"
#include "inspect/output.h"
#include "support/text.h"

#include <fmt/format.h>

namespace drywave::inspect {
namespace {

constexpr std::array statuses{"changed", "added", "removed", "same"};

std::string headingOf(const Difference& difference) {
  const Snapshot::Function& function = difference.either();
  std::string where = function.target;
  if (difference.isPair() && difference.before->target != function.target)
    where = difference.before->target + " -> " + where;
  if (!function.module.empty())
    where = function.module + ", " + where;
  return fmt::format("{}{} [{}]", function.isKernel ? "" : "function ", object::demangle(function.name), where);
}

void printChanges(const Difference& difference, Output& out) {
  const std::vector<Figure> figures = difference.changedFigures();
  const Figures &before = difference.before->figures, &after = difference.after->figures;
  for (const Figure& figure : figures) {
    const bool explain = figure.count == &Figures::occupancy && after.limit;
    out.print("  {:<15} {} -> {}{}\n", figure.label, textOf(before.*figure.count), textOf(after.*figure.count),
              explain ? fmt::format(", limited by {}", object::nameOf(*after.limit)) : "");
  }
  if (difference.argumentsChanged())
    out.write("  the arguments differ\n");
  if (difference.codeChanged() && before.codeBytes == after.codeBytes)
    out.write("  the code differs\n");
}

void writeSide(std::string_view key, const std::optional<Snapshot::Function>& side, JsonWriter& json) {
  if (!side)
    return json.null(key);
  json.beginObject(key);
  json.text("target", side->target);
  for (const Figure& figure : allFigures)
    json.number(figure.key, side->figures.*figure.count);
  json.end();
}

void writeDifference(const Difference& difference, JsonWriter& json) {
  const Snapshot::Function& function = difference.either();
  json.text("name", function.name);
  json.text("demangled", object::demangle(function.name));
  json.text("target", function.target);
  if (!function.module.empty())
    json.text("module", function.module);
  json.text("status", difference.status());
  writeSide("old", difference.before, json);
  writeSide("new", difference.after, json);
  if (difference.isPair()) {
    json.beginArray("changes");
    for (const Figure& figure : difference.changedFigures())
      json.element(figure.key);
    if (difference.argumentsChanged())
      json.element("arguments");
    if (difference.codeChanged())
      json.element("code");
    json.end();
  }
  json.texts("failedGates", difference.failedGates);
}

} // namespace

void printText(const Comparison& comparison) {
  Output out;
  for (const auto& [key, before, after] : comparison.settings)
    out.print("{}: {} -> {}\n", printable(key), before.value_or("absent"), after.value_or("absent"));
  for (const Difference& difference : comparison.functions) {
    if (difference.status() == "same")
      continue;
    out.print("{}: {}\n", difference.status(), printable(headingOf(difference)));
    if (difference.isPair())
      printChanges(difference, out);
    if (!difference.failedGates.empty())
      out.print("  FAILS: {}\n", fmt::join(difference.failedGates, ", "));
  }
  std::vector<std::string> counts(statuses.size());
  for (size_t i = 0; i < statuses.size(); ++i)
    counts[i] = fmt::format("{} {}", comparison.kernelsThatAre(statuses[i]), statuses[i]);
  out.print("Kernels: {}.\n", join(counts));
  if (const size_t failures = comparison.failures(); failures != 0)
    out.print("{}.\n", counted(failures, "regression"));
  out.flush();
}

void printJson(const Comparison& comparison) {
  JsonWriter json;
  for (const bool kernels : {true, false}) {
    json.beginArray(kernels ? "kernels" : "functions");
    for (const Difference& difference : comparison.functions) {
      if (difference.either().isKernel != kernels)
        continue;
      json.beginElement();
      writeDifference(difference, json);
      json.end();
    }
    json.end();
  }
  json.objects("settings", comparison.settings, [&](const Comparison::Setting& setting) {
    json.text("key", setting.key);
    setting.before ? json.text("old", *setting.before) : json.null("old");
    setting.after ? json.text("new", *setting.after) : json.null("new");
  });
  for (const char* status : statuses)
    json.number(status, comparison.kernelsThatAre(status));
  json.number("regressions", comparison.failures());
  json.finish();
}

} // namespace drywave::inspect
