// The stored formats as JSON, in one file because the library is slow to compile.
#include "support/file.h"
#include "support/json_text.h"
#include "support/text_file.h"
#include "workflow/report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <set>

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
                   {"defaultVariant", objectOf(info.defaultVariant)},
                   {"control", info.isControl},
                   {"variables", objectOf(info.variables)},
                   {"sidecars", listOf(info.sidecars, toJson)},
                   {"sources", listOf(info.sources, toJson)},
                   {"commit", orNull(info.commit)},
                   {"uncommittedChanges", info.hasUncommittedChanges},
                   {"inputHash", info.inputHash},
                   {"drywaveVersion", info.drywaveVersion},
                   {"validationRecord", orNull(info.validationRecord)}});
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

// Reading is lenient about shapes, because PowerShell's ConvertTo-Json is: a list of one may come out as its item, an
// empty one as null, any list inside {"value", "Count"}, and a switch as {"IsPresent"}.

Json fieldOf(const Json& object, const char* key) { return object.contains(key) ? object[key] : Json(); }

Json itemsOf(const Json& list) {
  if (list.contains("value") && list.contains("Count"))
    return itemsOf(list["value"]);
  if (list.is_null())
    return Json::array();
  return list.is_array() ? list : Json::array({list});
}

void decode(const Json& json, std::string& text) {
  // What a program printed is a list of lines to PowerShell.
  if (const Json lines = itemsOf(json); !lines.empty())
    text = lines.front();
}

void decode(const Json& json, bool& flag) {
  const Json& value = json.contains("IsPresent") ? json["IsPresent"] : json;
  const std::string word = value.is_string() ? lowerCase(value.get<std::string>()) : "";
  flag = word == "true" || (word != "false" && value.get<bool>());
}

void decode(const Json& json, unsigned& number) {
  if (!json.is_number_unsigned() || json > UINT32_MAX)
    throw invalidInput("it must be a whole number");
  number = json;
}

void decode(const Json& json, HashedFile& file);
void decode(const Json& json, KernelUse& use);
void decode(const Json& json, ModuleInfo& module);

template <typename Item>
void decode(const Json& json, std::vector<Item>& items) {
  for (const Json& item : itemsOf(json))
    decode(item, items.emplace_back());
}

void decode(const Json& json, std::vector<std::pair<std::string, std::string>>& pairs) {
  for (const auto& [key, value] : json.items())
    pairs.emplace_back(key, value);
}

void decode(const Json& json, Variables& variables) { json.get_to(variables); }

/// Leaves `value` alone when the key is missing or null.
bool take(const Json& object, const char* key, auto& value) {
  const Json field = fieldOf(object, key);
  try {
    if (!field.is_null())
      decode(field, value);
  } catch (const Json::exception&) {
    throw invalidInput("'{}' has the wrong type", key);
  } catch (const Error& error) {
    throw error.within(fmt::format("'{}'", key));
  }
  return !field.is_null();
}

void demand(const Json& object, const char* key, auto& value) {
  if (!take(object, key, value))
    throw invalidInput("'{}' is missing", key);
}

void decode(const Json& json, HashedFile& file) {
  demand(json, "name", file.name);
  demand(json, "sha256", file.sha256);
  file.sha256 = lowerCase(file.sha256);
  if (file.sha256.size() != 64 || file.sha256.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw invalidInput("the hash of {} is not 64 hexadecimal digits", file.name);
}

void decode(const Json& json, KernelUse& use) {
  demand(json, "name", use.name);
  take(json, "waveSize", use.waveSize);
  take(json, "vgprs", use.vgprs);
  take(json, "accVgprs", use.accVgprs);
  take(json, "sgprs", use.sgprs);
  take(json, "spills", use.spills);
  take(json, "scratch", use.scratch);
  take(json, "dynamicStack", use.hasDynamicStack);
  take(json, "lds", use.lds);
  take(json, "occupancy", use.occupancy);
  take(json, "limitedBy", use.limitedBy);
}

void decode(const Json& json, ModuleInfo& module) {
  HashedFile file;
  decode(json, file);
  const bool hasExtension = file.name.ends_with(".hsaco") && !json.contains("source");
  module.name = hasExtension ? file.name.substr(0, file.name.rfind('.')) : file.name;
  module.sha256 = file.sha256;
  take(json, "source", module.source);
  take(json, "kernel", module.kernel);
  take(json, "redistributable", module.redistributable);
  take(json, "flags", module.flags);
  take(json, "kernels", module.kernels);
}

void checkFileNames(const BuildInfo& info) {
  std::set<std::string> names{std::string(BuildInfo::fileName)};
  for (const HashedFile& file : info.files()) {
    if (!isPlainFileName(file.name))
      throw invalidInput("'{}' is not a plain file name", file.name);
    if (!names.insert(file.name).second)
      throw invalidInput("{} is listed twice", file.name);
  }
}

BuildInfo buildInfoFrom(const Json& json) {
  if (unsigned version = 0; take(json, "formatVersion", version) && version > BuildInfo::formatVersion)
    throw unsupported("it has format version {}, and this drywave reads up to {}", version, BuildInfo::formatVersion);
  BuildInfo info;
  demand(json, "architecture", info.architecture);
  demand(json, "modules", info.modules);
  take(json, "experimental", info.experimental);
  take(json, "numerics", info.numerics);
  take(json, "validation", info.validation);
  take(json, "validationRecord", info.validationRecord);
  take(json, "compiler", info.compiler);
  take(json, "compilerVersion", info.compilerVersion);
  take(json, "flags", info.flags);
  take(json, "defaultVariant", info.defaultVariant);
  take(json, "control", info.isControl);
  take(json, "variables", info.variables);
  take(json, "sidecars", info.sidecars);
  take(json, "sources", info.sources);
  take(json, "commit", info.commit);
  take(json, "uncommittedChanges", info.hasUncommittedChanges);
  take(json, "inputHash", info.inputHash);
  take(json, "drywaveVersion", info.drywaveVersion);
  if (!take(json, "variant", info.variant)) {
    for (const auto& [key, value] : json.items())
      if (value.is_string() && key != "numerics" && !BuildInfo::isReservedKey(key))
        info.variant.emplace_back(key, value);
    std::ranges::sort(info.variant); // PowerShell's order means nothing.
  }
  checkFileNames(info);
  return info;
}

/// Makes in `stored`, which was understood as `before`, the changes that lead from `before` to `after`.
Json withChanges(Json stored, const Json& before, const Json& after) {
  if (before == after)
    return stored;
  if (stored.is_object() && after.is_object()) {
    for (const auto& [key, value] : before.items())
      if (!after.contains(key))
        stored.erase(key);
    for (const auto& [key, value] : after.items())
      if (const Json old = fieldOf(before, key.c_str()); old != value)
        stored[key] = withChanges(fieldOf(stored, key.c_str()), old, value);
    return stored;
  }
  if (!after.is_array())
    return after;
  Json items = after;
  const Json storedItems = itemsOf(stored);
  std::map<Json, size_t> places;
  for (size_t i = 0; i < std::min(before.size(), storedItems.size()); ++i)
    places.try_emplace(fieldOf(before[i], "name"), i);
  for (Json& item : items)
    if (const auto place = places.find(fieldOf(item, "name")); item.contains("name") && place != places.end())
      item = withChanges(storedItems[place->second], before[place->second], item);
  return items;
}

} // namespace

bool BuildInfo::isReservedKey(const std::string& name) {
  return name != "numerics" && toJson(BuildInfo()).contains(name);
}

BuildInfo BuildInfo::parse(ByteView file) try {
  std::string text = decodeJson(file);
  BuildInfo info = buildInfoFrom(Json::parse(text));
  info.original = std::move(text);
  return info;
} catch (const Json::exception& error) {
  throw invalidInput("{}", error.what());
}

BuildInfo BuildInfo::read(const std::string& path) {
  const std::string file = isFolder(path) ? fmt::format("{}/{}", path, fileName) : path;
  const MappedFile contents(file);
  try {
    return parse(contents.bytes());
  } catch (const Error& error) {
    throw error.within(file);
  }
}

std::vector<HashedFile> BuildInfo::files() const {
  std::vector<HashedFile> all;
  all.reserve(modules.size() + sidecars.size());
  for (const ModuleInfo& module : modules)
    all.push_back({module.fileName(), module.sha256});
  all.insert(all.end(), sidecars.begin(), sidecars.end());
  return all;
}

std::string BuildInfo::json() const {
  if (original.empty())
    return textOf(toJson(*this));
  const Json stored = Json::parse(original);
  return textOf(withChanges(stored, toJson(buildInfoFrom(stored)), toJson(*this)));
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
