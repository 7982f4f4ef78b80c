#include "support/text.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace drywave {
namespace {

/// How many insertions, deletions and replacements turn one text into the other, ignoring case.
size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const bool differs = std::tolower(letter) != std::tolower(static_cast<unsigned char>(to[i - 1]));
      const size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + differs});
      diagonal = row[i];
      row[i] = best;
    }
  }
  return row.back();
}

} // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char letter : text) {
    if (letter == separator)
      pieces.emplace_back();
    else
      pieces.back() += letter;
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) {
    if (&piece != pieces.data())
      text += separator;
    text += piece;
  }
  return text;
}

std::optional<std::string> nearestName(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t longestName = 1024; // Nobody types more, and comparing takes quadratic time.
  std::optional<std::string> nearest;
  if (name.size() > longestName)
    return nearest;
  size_t limit = std::max<size_t>(2, name.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const size_t distance = editDistance(name, candidate);
    if (distance < limit && distance < std::max(name.size(), candidate.size())) {
      nearest = candidate;
      limit = distance;
    }
  }
  return nearest;
}

std::string didYouMean(std::string_view name, std::span<const std::string> candidates) {
  const std::optional<std::string> nearest = nearestName(name, candidates);
  return nearest ? "; did you mean " + *nearest + "?" : "";
}

} // namespace drywave
