// What the benchmark reads and writes as JSON, in one file because the library is slow to compile.
#include "bench/fixtures.h"
#include "bench/table.h"
#include "bench/workload.h"
#include "support/error.h"
#include "support/file.h"

#include <nlohmann/json.hpp>

namespace drywave::bench {

using Json = nlohmann::ordered_json;

Fixture findFixture(std::string_view kernel, std::string_view target) {
  const std::string folder = "tests/fixtures/", file = fmt::format("{}.{}.s", kernel, target);
  const Json manifest = Json::parse(readTextFile(projectFile(folder + "manifest.json")));
  if (!manifest.contains(file))
    throw invalidInput("there is no {} fixture for {}", kernel, target);
  const Json& entry = manifest[file];
  return {folder + file, {entry["block"].get<uint32_t>()}, {entry["tile"][0], entry["tile"][1]}, entry["shared"]};
}

std::string toJson(std::span<const Table> tables) {
  Json report{{"version", 1}, {"tables", Json::array()}};
  for (const Table& table : tables) {
    Json rows = Json::array();
    for (const Table::Row& row : table.rows) {
      Json& cells = rows.emplace_back();
      for (size_t i = 0; i < row.size(); ++i)
        std::visit([&](const auto& cell) { cells[table.columns[i]] = cell; }, row[i]);
    }
    report["tables"].push_back({{"title", table.title}, {"note", table.note}, {"rows", rows}});
  }
  return report.dump(2) + '\n';
}

} // namespace drywave::bench
