#include "package/sidecar.h"

#include "support/error.h"
#include "support/text_file.h"

namespace drywave::package {

Sidecar Sidecar::parse(std::string_view text, std::string_view name) {
  constexpr size_t hashDigits = 16;
  Sidecar sidecar;
  unsigned number = 0;
  for (const std::string& line : linesOf(asBytes(text))) {
    ++number;
    const std::vector<std::string> words = wordsOf(line);
    if (words.empty())
      continue;
    if (words.front().starts_with('#')) {
      sidecar.comments.push_back(line);
      continue;
    }
    const std::string hash = lowerCase(words.back());
    if (words.size() < 2 || hash.size() != hashDigits || hash.find_first_not_of("0123456789abcdef") != hash.npos)
      throw invalidInput("{}:{}: a sidecar's row is a name and {} hexadecimal digits", name, number, hashDigits);
    const size_t start = line.find_first_not_of(" \t"); // A module's name may have spaces in it.
    const size_t end = line.find_last_not_of(" \t", line.rfind(words.back()) - 1) + 1;
    sidecar.hashes[line.substr(start, end - start)].insert(hash);
  }
  return sidecar;
}

bool Sidecar::recognises(std::string_view text) {
  try {
    return !parse(text, {}).hashes.empty();
  } catch (const Error&) {
    return false;
  }
}

void Sidecar::merge(const Sidecar& newer) {
  if (comments.empty() && hashes.empty())
    comments = newer.comments;
  for (const auto& [name, rows] : newer.hashes)
    hashes[name] = rows;
}

std::string Sidecar::text() const {
  std::string text;
  for (const std::string& comment : comments)
    text += comment + '\n';
  for (const auto& [name, rows] : hashes)
    for (const std::string& hash : rows)
      text += fmt::format("{} {}\n", name, hash);
  return text;
}

} // namespace drywave::package
