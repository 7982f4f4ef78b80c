#include "object/ptx_outline.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace drywave::object {
namespace {

/// Cuts text into words and single other characters, leaving out white space, comments and strings.
class Words {
public:
  explicit Words(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next() {
    while (skip("//", "\n") || skip("/*", "*/") || skip("\"", "\"") || skipSpace()) {
    }
    const size_t length = std::ranges::find_if_not(rest_, isLetter) - rest_.begin();
    const std::string_view word = rest_.substr(0, std::max<size_t>(length, 1));
    rest_.remove_prefix(word.size());
    return word;
  }

private:
  static bool isLetter(unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_$%.").contains(letter);
  }

  bool skip(std::string_view opening, std::string_view closing) {
    if (!rest_.starts_with(opening))
      return false;
    const size_t end = rest_.find(closing, opening.size());
    rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + closing.size());
    return true;
  }

  bool skipSpace() {
    const size_t length = std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size());
    rest_.remove_prefix(length);
    return length != 0;
  }

  std::string_view rest_;
};

} // namespace

std::optional<unsigned> targetOfPtx(std::string_view text) {
  Words words(text);
  if (words.next() != ".version" || words.next().empty() || words.next() != ".target")
    return std::nullopt;
  std::string_view name = words.next();
  name.remove_prefix(name.find('_') + 1);
  unsigned sm = 0;
  std::from_chars(name.data(), name.data() + name.size(), sm);
  return sm;
}

std::vector<std::string> kernelsOfPtx(std::string_view text) {
  std::vector<std::string> kernels;
  Words words(text);
  std::string_view declared; // A body makes it a definition.
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    if (word == "{" && !declared.empty())
      kernels.emplace_back(declared);
    if (word == ".entry")
      declared = words.next();
    else if (word == "{" || word == ";")
      declared = {};
    else if (word == ".pragma") // It may stand between the parameters and the body, with a semicolon of its own.
      while (word != ";" && !word.empty())
        word = words.next();
  }
  return kernels;
}

} // namespace drywave::object
