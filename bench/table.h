#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

namespace drywave::bench {

struct Table {
  using Cell = std::variant<std::string, double>;
  using Row = std::vector<Cell>;

  std::string title, note;
  std::vector<std::string> columns;
  std::vector<Row> rows;
  bool lacksRows = false; ///< Some failed, as standard error has told.
};

std::string toMarkdown(const Table& table);
std::string toJson(std::span<const Table> tables);
/// A bar chart of the columns whose names end in "ratio".
std::string toSvg(const Table& table);

/// Adds a row with the mean of each column whose name ends in "ratio".
void addGeometricMeans(Table& table);

} // namespace drywave::bench
