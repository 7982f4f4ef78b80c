// Findings and reports as JSON and as SARIF, in one file because the library is slow to compile.
#include "device/json.h"

#include "check/report.h"
#include "device/report_parts.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>

namespace drywave::check {
namespace {

using device::Json;
using device::toJson;
using Lines = std::vector<object::SourceLine>;

Json toJson(unsigned number) { return number; }
Json toJson(const Site& site);
Json toJson(const Finding& finding);

template <typename T>
Json toJson(const std::vector<T>& elements) {
  Json array = Json::array();
  for (const T& element : elements)
    array.push_back(toJson(element));
  return array;
}

/// Of an optional or a pointer.
Json orNull(const auto& value) { return value ? toJson(*value) : Json(); }

Json toJson(const Site& site) {
  return {{"role", site.role},
          {"offset", site.address},
          {"instruction", site.instruction},
          {"source", orNull(site.userLine())},
          {"inlining", toJson(site.source)},
          {"block", orNull(site.block)},
          {"wave", orNull(site.wave)},
          {"thread", orNull(site.thread)}};
}

Json toJson(const Finding& finding) {
  return {{"tool", nameOf(finding.tool)},
          {"kind", finding.kind},
          {"possible", finding.possible},
          {"summary", finding.summary},
          {"kernel", finding.kernel},
          {"target", finding.target},
          {"source", orNull(finding.line())},
          {"sites", toJson(finding.sites)},
          {"address", finding.address ? Json(device::hex(*finding.address)) : Json()},
          {"allocation", orNull(finding.allocation)},
          {"allocatedAt", toJson(finding.allocatedAt)},
          {"freedAt", toJson(finding.freedAt)},
          {"hint", finding.hint},
          {"count", finding.count},
          {"fingerprint", finding.fingerprint()}};
}

uint64_t addressFrom(const Json& json) { return std::stoull(json.get<std::string>(), nullptr, 16); }

std::optional<Dim3> positionFrom(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(Dim3{json.at(0), json.at(1), json.at(2)});
}

Lines linesFrom(const Json& json) {
  Lines lines;
  for (const Json& line : json)
    lines.push_back({line.at("file"), line.at("function"), line.at("line"), line.at("column")});
  return lines;
}

/// A fault has the same members.
Site siteFrom(const Json& json) {
  return {.role = json.value("role", ""),
          .address = json.at("offset"),
          .instruction = json.at("instruction"),
          .source = linesFrom(json.at("inlining")),
          .block = positionFrom(json.at("block")),
          .wave = json.at("wave").is_null() ? std::nullopt : std::optional(json.at("wave").get<unsigned>()),
          .thread = positionFrom(json.at("thread"))};
}

device::Allocation allocationFrom(const Json& json) {
  device::Allocation allocation{.address = addressFrom(json.at("address")),
                                .size = json.at("size"),
                                .freed = json.at("freed"),
                                .name = json.at("name")};
  while (allocation.kind != device::MemoryKind::Runtime && json.at("kind") != nameOf(allocation.kind))
    allocation.kind = static_cast<device::MemoryKind>(std::to_underlying(allocation.kind) + 1);
  return allocation;
}

std::string uriOf(const std::string& file) {
  const std::filesystem::path path = std::filesystem::absolute(file).lexically_normal();
  const std::string relative = path.lexically_relative(std::filesystem::current_path());
  const bool isOutside = relative.starts_with("../");
  std::string uri = isOutside ? "file://" : "";
  for (const unsigned char letter : isOutside ? path.string() : relative) {
    const bool isPlain = (letter < 0x80 && std::isalnum(letter) != 0) || std::string_view("/-._~").contains(letter);
    uri += isPlain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

Json sarifLocation(const object::SourceLine* line, const std::string& kernel, const std::string& message) {
  Json location{{"message", {{"text", message}}}};
  if (line != nullptr && line->line != 0) {
    Json region{{"startLine", line->line}};
    if (line->column != 0)
      region["startColumn"] = line->column;
    location["physicalLocation"] = {{"artifactLocation", {{"uri", uriOf(line->file)}}}, {"region", region}};
  }
  if (!kernel.empty())
    location["logicalLocations"].push_back(
        {{"fullyQualifiedName", object::demangle(kernel)}, {"decoratedName", kernel}, {"kind", "function"}});
  return location;
}

class Sarif {
public:
  void add(const Finding& finding, const std::string& rule, std::string_view purpose) {
    if (!rules_.contains(rule))
      rules_[rule] = {{"id", rule}, {"shortDescription", {{"text", purpose}}}};
    Json places = Json::array();
    for (const Site& site : finding.sites)
      places.push_back(sarifLocation(
          site.userLine(), finding.kernel,
          fmt::format("{}{}{} at {:#x}", site.role, site.role.empty() ? "" : ": ", site.instruction, site.address)));
    for (const auto& [label, calls] :
         {std::pair{"allocated here", &finding.allocatedAt}, {"freed here", &finding.freedAt}})
      if (!calls->empty())
        places.push_back(sarifLocation(device::userLineOf(*calls), "", label));
    for (size_t index = 0; index < places.size(); ++index)
      places[index]["id"] = index;

    const auto related = places.begin() + (places.empty() ? 0 : 1);
    results_.push_back({{"ruleId", rule},
                        {"level", finding.possible ? "warning" : "error"},
                        {"message", {{"text", finding.summary + (finding.hint.empty() ? "" : "; " + finding.hint)}}},
                        {"locations", Json(places.begin(), related)},
                        {"relatedLocations", Json(related, places.end())},
                        {"partialFingerprints", {{"drywave/v1", finding.fingerprint()}}},
                        {"occurrenceCount", finding.count}});
  }

  Json log(const Report& report, std::string_view version) const {
    Json rules = Json::array();
    for (const Json& rule : rules_)
      rules.push_back(rule);
    const Json summary{{"level", "note"}, {"message", {{"text", report.summary().back()}}}};
    const Json invocation{{"executionSuccessful", report.verdict() != Verdict::Unchecked},
                          {"toolExecutionNotifications", Json::array({summary})}};
    const Json run{{"tool", {{"driver", {{"name", "drywave"}, {"version", version}, {"rules", rules}}}}},
                   {"invocations", Json::array({invocation})},
                   {"results", results_}};
    return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
            {"version", "2.1.0"},
            {"runs", Json::array({run})}};
  }

private:
  Json rules_ = Json::object(), results_ = Json::array();
};

} // namespace

std::string Finding::json() const { return device::textOf(toJson(*this)); }

Finding Finding::fromJson(std::string_view text) {
  const Json json = Json::parse(text);
  Finding finding{.tool = parseTool(json.at("tool").get<std::string>()),
                  .kind = json.at("kind"),
                  .possible = json.at("possible"),
                  .summary = json.at("summary"),
                  .kernel = json.at("kernel"),
                  .target = json.at("target"),
                  .allocatedAt = linesFrom(json.at("allocatedAt")),
                  .freedAt = linesFrom(json.at("freedAt")),
                  .hint = json.at("hint"),
                  .count = json.at("count")};
  for (const Json& site : json.at("sites"))
    finding.sites.push_back(siteFrom(site));
  if (!json.at("address").is_null())
    finding.address = addressFrom(json.at("address"));
  if (!json.at("allocation").is_null())
    finding.allocation = allocationFrom(json.at("allocation"));
  return finding;
}

std::string Report::json() const {
  constexpr std::array verdicts{"clean", "failed", "unchecked"};
  Json names = Json::array();
  for (const Tool tool : allTools)
    if (tools.has(tool))
      names.push_back(nameOf(tool));
  Json report{{"version", 1}, {"verdict", verdicts.at(std::to_underlying(verdict()))}, {"tools", names}};
  report.update(isStatic ? Json{{"kernels", kernels}, {"functions", functions}, {"omissions", omissions}}
                         : Json{{"launches", launches}, {"checkedLaunches", checkedLaunches}});
  report["suppressed"] = suppressed;
  report["findings"] = toJson(findings);
  return device::textOf(report);
}

std::string Report::sarif(std::string_view drywaveVersion) const {
  Sarif sarif;
  for (const Finding& finding : findings)
    sarif.add(finding, finding.rule(), purposeOf(finding.tool));
  for (const std::string& text : faults) {
    const Json fault = Json::parse(text);
    const Finding stop{.kind = fault.at("cause"),
                       .summary = fault.at("summary"),
                       .kernel = fault.at("kernel"),
                       .sites = {siteFrom(fault)}};
    sarif.add(stop, "fault/" + stop.kind, "A kernel was stopped before its end");
  }
  return device::textOf(sarif.log(*this, drywaveVersion), 2) + '\n';
}

} // namespace drywave::check
