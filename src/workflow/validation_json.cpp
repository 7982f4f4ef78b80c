#include "support/file.h"
#include "support/json_text.h"
#include "support/text_file.h"
#include "workflow/report.h"
#include "workflow/validation.h"

#include <nlohmann/json.hpp>

#include <filesystem>

namespace drywave::workflow {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const std::vector<HashedFile>& files) {
  Json list = Json::array();
  for (const HashedFile& file : files)
    list.push_back({{"name", file.name}, {"sha256", file.sha256}});
  return list;
}

std::vector<HashedFile> filesFrom(const Json& list) {
  std::vector<HashedFile> files;
  for (const Json& file : list)
    files.push_back({file.at("name"), file.at("sha256")});
  return files;
}

Json parseUpTo(unsigned newest, ByteView file, std::string_view name) {
  Json json;
  try {
    json = Json::parse(decodeJson(file));
  } catch (const Error& error) {
    throw error.within(name);
  }
  if (const unsigned version = json.at("formatVersion"); version > newest)
    throw unsupported("{} has format version {}, and this drywave reads up to {}", name, version, newest);
  return json;
}

Verdict verdictFrom(const std::string& name) {
  for (const Verdict verdict : {Verdict::Passed, Verdict::Failed})
    if (name == nameOf(verdict))
      return verdict;
  return Verdict::Pending;
}

} // namespace

std::optional<LatestBuild> LatestBuild::read(const std::string& folder) {
  const std::string path = fmt::format("{}/{}", folder, fileName);
  if (!isFile(path))
    return std::nullopt;
  try {
    const Json json = parseUpTo(BuildReport::formatVersion, MappedFile(path).bytes(), path);
    const auto recipe = std::filesystem::canonical(folder) / json.at("recipe").get<std::string>();
    std::error_code problem;
    const auto nearby = std::filesystem::proximate(recipe, problem);
    LatestBuild latest{problem ? recipe : nearby, json.at("candidates"), json.at("failed")};
    for (const std::string& name : latest.candidates)
      if (!isPlainFileName(name))
        throw invalidInput("{}: '{}' is not the name of a candidate", path, name);
    return latest;
  } catch (const Json::exception& error) {
    throw invalidInput("{}: {}", path, error.what());
  }
}

std::string Validation::json() const {
  Json json{{"formatVersion", formatVersion},
            {"verdict", nameOf(verdict)},
            {"reasons", reasons},
            {"notes", notes},
            {"engine", method.engine},
            {"numerics", method.numerics},
            {"drywaveVersion", method.drywaveVersion},
            {"hardware", method.hardware},
            {"emulated", !method.hardware},
            {"checked", method.checked}};
  if (!method.runtime.empty())
    json.update({{"runtime", method.runtime}, {"runtimeVersion", method.runtimeVersion}, {"device", method.device}});
  json.update({{"candidate", label},
               {"code", toJson(code)},
               {"recipe", recipe},
               {"variables", variables},
               {"casesHash", casesHash},
               {"data", toJson(data)},
               {"peers", Json::array()},
               {"cases", Json::array()}});
  for (const Peer& peer : peers)
    json["peers"].push_back({{"candidate", peer.label}, {"code", toJson(peer.code)}});
  for (const Case& each : cases) {
    json["cases"].push_back({{"name", each.name}, {"result", each.result}, {"evidence", each.evidence}});
    if (each.seconds)
      json["cases"].back()["seconds"] = *each.seconds;
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Validation Validation::parse(const std::string& text) try {
  const Json json = parseUpTo(formatVersion, asBytes(text), fileName);
  Validation record{.verdict = verdictFrom(json.at("verdict")),
                    .reasons = json.at("reasons"),
                    .notes = json.at("notes"),
                    .method = {json.at("engine"), json.at("numerics"), json.at("drywaveVersion"), json.at("hardware"),
                               json.at("checked"), json.value("runtime", ""), json.value("runtimeVersion", ""),
                               json.value("device", "")},
                    .label = json.at("candidate"),
                    .code = filesFrom(json.at("code")),
                    .recipe = json.at("recipe"),
                    .variables = json.at("variables"),
                    .casesHash = json.at("casesHash"),
                    .data = filesFrom(json.at("data"))};
  for (const Json& peer : json.at("peers"))
    record.peers.push_back({peer.at("candidate"), filesFrom(peer.at("code"))});
  for (const Json& each : json.at("cases")) {
    record.cases.push_back({each.at("name"), each.at("result"), each.at("evidence")});
    if (each.contains("seconds"))
      record.cases.back().seconds = each["seconds"].get<double>();
  }
  return record;
} catch (const Json::exception& error) {
  throw invalidInput("{}: {}", fileName, error.what());
}

} // namespace drywave::workflow
