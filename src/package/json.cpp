// package.json, in a file of its own because the library is slow to compile.
#include "package/package.h"
#include "support/checksum.h"
#include "support/json_text.h"
#include "support/text_file.h"

#include <nlohmann/json.hpp>

namespace drywave::package {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const PackedCandidate& candidate) {
  const BuildInfo& info = candidate.info;
  Json variant = Json::object(), files = Json::array();
  for (const auto& [axis, value] : info.variant)
    variant[axis] = value;
  for (const auto& [name, contents] : candidate.files)
    files.push_back({{"name", name}, {"sha256", sha256Of(asBytes(contents))}});
  return {{"name", candidate.name},
          {"architecture", info.architecture},
          {"variant", variant},
          {"validation", candidate.standing},
          {"compilerVersion", info.compilerVersion},
          {"commit", info.commit.empty() ? Json() : Json(info.commit)},
          {"uncommittedChanges", info.hasUncommittedChanges},
          {"files", files},
          {"omitted", candidate.omitted}};
}

PackedCandidate gather(const Json& entry, Files& members) {
  PackedCandidate candidate{entry.at("name"), entry.at("validation"), entry.at("omitted")};
  for (const Json& file : entry.at("files")) {
    const std::string name = file.at("name"), path = candidate.name + '/' + name;
    if (!isPlainFileName(candidate.name) || !isPlainFileName(name))
      throw invalidInput("{} lists a file that would land outside its folder: {}", Package::indexName, path);
    auto member = members.extract(path);
    if (member.empty())
      throw invalidInput("{} is missing", path);
    if (sha256Of(asBytes(member.mapped())) != lowerCase(file.at("sha256").get<std::string>()))
      throw invalidInput("{} does not have the hash that {} gives", path, Package::indexName);
    candidate.files[name] = std::move(member.mapped());
  }
  return candidate;
}

} // namespace

std::string Package::index() const {
  Json entries = Json::array();
  for (const PackedCandidate& candidate : candidates)
    entries.push_back(describe(candidate));
  const Json index{{"formatVersion", formatVersion},
                   {"drywaveVersion", drywaveVersion},
                   {"allowUnverified", allowUnverified},
                   {"candidates", entries}};
  return index.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Package Package::fromIndex(const std::string& index, Files& members) {
  try {
    const Json json = Json::parse(decodeJson(asBytes(index)));
    if (const uint64_t version = json.at("formatVersion"); version > formatVersion)
      throw unsupported("it has format version {}, and this drywave reads up to {}", version, formatVersion);
    Package package{json.at("drywaveVersion"), json.at("allowUnverified")};
    for (const Json& entry : json.at("candidates"))
      package.candidates.push_back(gather(entry, members));
    return package;
  } catch (const Json::exception& error) {
    throw invalidInput("{}: {}", indexName, error.what());
  }
}

} // namespace drywave::package
