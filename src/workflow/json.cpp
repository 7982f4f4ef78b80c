// The stored formats as JSON, in one file because the library is slow to compile.
#include "support/file.h"
#include "workflow/report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace drywave::workflow {
namespace {

using Json = nlohmann::ordered_json;

std::string textOf(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json orNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json objectOf(const auto& pairs) {
  Json object = Json::object();
  for (const auto& [key, value] : pairs)
    object[key] = value;
  return object;
}

template <typename Item>
Json listOf(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items)
    list.push_back(convert(item));
  return list;
}

Json toJson(const HashedFile& file) { return {{"name", file.name}, {"sha256", file.sha256}}; }

Json toJson(const KernelUse& use) {
  return {{"name", use.name},
          {"waveSize", use.waveSize},
          {"vgprs", use.vgprs},
          {"accVgprs", use.accVgprs},
          {"sgprs", use.sgprs},
          {"spills", use.spills},
          {"scratch", use.scratch},
          {"dynamicStack", use.hasDynamicStack},
          {"lds", use.lds},
          {"occupancy", use.occupancy},
          {"limitedBy", use.limitedBy}};
}

Json toJson(const ModuleInfo& module) {
  return {{"name", module.name},
          {"sha256", module.sha256},
          {"source", module.source},
          {"kernel", orNull(module.kernel)},
          {"redistributable", module.redistributable},
          {"flags", module.flags},
          {"kernels", listOf(module.kernels, toJson)}};
}

Json toJson(const BuildInfo& info) {
  Json json{{"formatVersion", BuildInfo::formatVersion}, {"architecture", info.architecture}};
  json.update(objectOf(info.variant));
  json.update(Json{{"experimental", info.experimental},
                   {"numerics", info.numerics},
                   {"validation", info.validation},
                   {"compiler", info.compiler},
                   {"compilerVersion", info.compilerVersion},
                   {"flags", info.flags},
                   {"modules", listOf(info.modules, toJson)},
                   {"variant", objectOf(info.variant)},
                   {"control", info.isControl},
                   {"variables", objectOf(info.variables)},
                   {"sidecars", listOf(info.sidecars, toJson)},
                   {"sources", listOf(info.sources, toJson)},
                   {"commit", orNull(info.commit)},
                   {"uncommittedChanges", info.hasUncommittedChanges},
                   {"inputHash", info.inputHash},
                   {"drywaveVersion", info.drywaveVersion}});
  return json;
}

Json toJson(const CandidateReport& candidate) {
  return {{"name", candidate.name},
          {"architecture", candidate.architecture},
          {"variant", objectOf(candidate.variant)},
          {"control", candidate.isControl},
          {"status", nameOf(candidate.status)},
          {"folder", orNull(candidate.folder)},
          {"problems", candidate.problems},
          {"warnings", candidate.warnings}};
}

void addFiles(const Json& list, const std::string& extension, std::vector<HashedFile>& files) {
  for (const Json& item : list) {
    std::string hash = item.at("sha256");
    std::ranges::transform(hash, hash.begin(), [](unsigned char digit) { return std::tolower(digit); });
    files.push_back({item.at("name").get<std::string>() + extension, hash});
  }
}

} // namespace

bool BuildInfo::isReservedKey(const std::string& name) {
  return name != "numerics" && toJson(BuildInfo()).contains(name);
}

std::string BuildInfo::json() const { return textOf(toJson(*this)); }

Manifest Manifest::read(const std::string& path) {
  try {
    const Json json = Json::parse(readTextFile(path));
    if (const unsigned version = json.value("formatVersion", 0U); version > BuildInfo::formatVersion)
      throw unsupported("{} has format version {}, and this drywave reads up to {}", path, version,
                        BuildInfo::formatVersion);
    Manifest manifest{json.value("inputHash", "")};
    addFiles(json.at("modules"), ".hsaco", manifest.files);
    addFiles(json.value("sidecars", Json::array()), "", manifest.files);
    return manifest;
  } catch (const Json::exception& error) {
    throw invalidInput("{}: {}", path, error.what());
  }
}

std::string_view nameOf(CandidateReport::Status status) {
  return std::array{"built", "up-to-date", "failed"}.at(std::to_underlying(status));
}

size_t BuildReport::count(CandidateReport::Status status) const {
  return std::ranges::count(candidates, status, &CandidateReport::status);
}

std::string BuildReport::json() const { return textOf({{"candidates", listOf(candidates, toJson)}}); }

std::string BuildReport::record(const std::string& recipe) const {
  Strings made, failed;
  for (const CandidateReport& candidate : candidates)
    (candidate.status == CandidateReport::Status::Failed ? failed : made).push_back(candidate.name);
  return textOf({{"formatVersion", formatVersion}, {"recipe", recipe}, {"candidates", made}, {"failed", failed}});
}

} // namespace drywave::workflow
