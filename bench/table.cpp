#include "bench/table.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace drywave::bench {
namespace {

std::string textOf(const Table::Cell& cell) {
  const auto* number = std::get_if<double>(&cell);
  if (number == nullptr)
    return std::get<std::string>(cell);
  return fmt::format("{:.{}f}", *number, *number < 10 ? 2 : *number < 100 ? 1 : 0);
}

std::string line(const std::vector<std::string>& cells) { return "| " + join(cells, " | ") + " |\n"; }

class Chart {
public:
  explicit Chart(const Table& table) : table_(table) {
    for (size_t column = 0; column < table.columns.size(); ++column)
      if (table.columns[column].ends_with("ratio"))
        series_.push_back(column);
    for (const Table::Row& row : table.rows)
      for (const size_t column : series_)
        longest_ = std::max(longest_, std::get<double>(row[column]));
  }

  std::string draw() {
    const double bottom = rowTop(table_.rows.size());
    svg_ = fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" )", width, bottom + 30);
    svg_ += "font-family=\"sans-serif\" font-size=\"12\">\n";
    rectangle(0, 0, width, bottom + 30, "white");
    label(left, 18, table_.title + " (shorter is faster)");
    for (size_t i = 0; i < series_.size(); ++i) {
      rectangle(left + 130.0 * i, 29, 10, 10, colourOf(i));
      label(left + 130.0 * i + 15, 38, table_.columns[series_[i]]);
    }
    rectangle(left + lengthOf(1), top - 4, 1, bottom - top + 4, "gray");
    label(left + lengthOf(1), bottom + 14, "equal time", "middle");
    for (size_t row = 0; row < table_.rows.size(); ++row)
      drawRow(table_.rows[row], rowTop(row));
    return svg_ + "</svg>\n";
  }

private:
  static constexpr double width = 720, left = 120, right = 50, top = 54, bar = 12, gap = 8;

  static const char* colourOf(size_t series) {
    constexpr std::array colours{"#2a6fb0", "#e08a1e", "#3d9970", "#8e5ea2"};
    return colours[series % colours.size()];
  }
  double rowTop(size_t row) const { return top + row * (series_.size() * bar + gap); }
  double lengthOf(double ratio) const { return ratio / longest_ * (width - left - right); }

  void drawRow(const Table::Row& row, double y) {
    label(left - 8, y + series_.size() * bar / 2 + 4, textOf(row.front()), "end");
    for (size_t i = 0; i < series_.size(); ++i) {
      const double length = lengthOf(std::get<double>(row[series_[i]]));
      rectangle(left, y + i * bar, length, bar - 1, colourOf(i));
      label(left + length + 4, y + i * bar + 10, textOf(row[series_[i]]));
    }
  }

  void rectangle(double x, double y, double across, double down, const char* colour) {
    svg_ += fmt::format(R"(<rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{:.0f}" fill="{}"/>{})", x, y, across,
                        down, colour, '\n');
  }
  void label(double x, double y, const std::string& text, const char* anchor = "start") {
    svg_ += fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}">{}</text>{})", x, y, anchor, text, '\n');
  }

  const Table& table_;
  std::vector<size_t> series_;
  double longest_ = 1;
  std::string svg_;
};

} // namespace

std::string toMarkdown(const Table& table) {
  std::string text = fmt::format("### {}\n\n{}\n\n{}", table.title, table.note, line(table.columns));
  text += line(std::vector<std::string>(table.columns.size(), "---"));
  for (const Table::Row& row : table.rows) {
    std::vector<std::string> cells(row.size());
    std::ranges::transform(row, cells.begin(), textOf);
    text += line(cells);
  }
  return text + '\n';
}

std::string toSvg(const Table& table) { return Chart(table).draw(); }

void addGeometricMeans(Table& table) {
  Table::Row means(table.columns.size());
  means.front() = "geometric mean";
  for (size_t column = 0; column < means.size(); ++column) {
    if (!table.columns[column].ends_with("ratio"))
      continue;
    double logarithms = 0;
    for (const Table::Row& row : table.rows)
      logarithms += std::log(std::get<double>(row[column]));
    means[column] = std::exp(logarithms / table.rows.size());
  }
  table.rows.push_back(means);
}

} // namespace drywave::bench
