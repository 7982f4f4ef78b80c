#include "rewrite/results/results.h"
#include "support/error.h"

#include <nlohmann/json.hpp>

namespace drywave::rewrite {
namespace {

using Json = nlohmann::ordered_json;

constexpr int version = 1;

Json jsonOf(const ProbeDescription& description) {
  Json sites = Json::array();
  for (const ProbeDescription::Site& site : description.sites)
    sites.push_back({{"address", site.address},
                     {"function", site.function},
                     {"instruction", site.instruction},
                     {"file", site.file},
                     {"line", site.line}});
  return {{"version", version}, {"probe", description.probe}, {"builtIn", description.isBuiltIn}, {"sites", sites}};
}

std::string textOf(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

} // namespace

std::string ProbeDescription::json() const {
  Json json = jsonOf(*this);
  json["variables"] = variables;
  json["wordBytes"] = wordBytes;
  return textOf(json);
}

ProbeDescription ProbeDescription::fromJson(std::string_view text) try {
  const Json json = Json::parse(text);
  if (json.at("version") != version)
    throw unsupported("the probes were added by another version of drywave; instrument the code object again");
  ProbeDescription description{.probe = json.at("probe"),
                               .isBuiltIn = json.at("builtIn"),
                               .variables = json.at("variables"),
                               .wordBytes = json.at("wordBytes")};
  for (const Json& site : json.at("sites"))
    description.sites.push_back(
        {site.at("address"), site.at("function"), site.at("instruction"), site.at("file"), site.at("line")});
  return description;
} catch (const Json::exception& error) {
  throw invalidInput("the variable {} is damaged: {}", descriptionVariable, error.what());
}

std::string ProbeResults::json() const {
  Json json = jsonOf(description);
  for (size_t site = 0; site < counts.size(); ++site)
    json["sites"][site].update({{"waves", counts[site].waves}, {"lanes", counts[site].lanes}});
  if (description.isBuiltIn && description.probe == "memtrace") {
    json["accesses"] = accesses;
    Json& list = json["records"] = Json::array();
    for (const AccessRecord& record : records)
      list.push_back({{"site", record.site}, {"lane", record.lane}, {"address", record.address}});
  }
  for (const auto& [name, words] : variables)
    json["variables"][name] = words;
  return textOf(json);
}

} // namespace drywave::rewrite
