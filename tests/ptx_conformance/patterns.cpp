#include "ptx_conformance/patterns.h"

#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::conformance {
namespace {

constexpr std::string_view space = " \n";
constexpr size_t none = std::string_view::npos;

/// PTX has angle brackets of its own, in `%r<4>`, `1 << 2` and `a <= b`.
bool opensChoice(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at + 1);
  const size_t digits = rest.find_first_not_of("0123456789");
  return text[at] == '<' && digits != none && rest[digits] != '>' && !rest.starts_with(' ') && !rest.starts_with('=') &&
         !rest.starts_with("< ");
}

/// The first `wanted` that is not inside a choice.
size_t findOutside(std::string_view text, char wanted) {
  unsigned depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == wanted && depth == 0)
      return at;
    if (opensChoice(text, at))
      ++depth;
    else if (text[at] == '>' && depth != 0)
      --depth;
  }
  return none;
}

std::vector<std::string_view> alternativesOf(std::string_view text) {
  std::vector<std::string_view> found;
  for (size_t bar = 0; (bar = findOutside(text, '|')) != none; text.remove_prefix(bar + 1))
    found.push_back(text.substr(0, bar));
  found.push_back(text);
  return found;
}

} // namespace

struct Patterns::Expansion {
  const Patterns& patterns;
  std::map<std::string, size_t> turns;
  std::vector<std::string> results;

  void expand(const std::string& text, const Choices& made) {
    size_t open = text.find('<');
    while (open != none && !opensChoice(text, open))
      open = text.find('<', open + 1);
    if (open == none) {
      results.push_back(text);
      return;
    }
    const size_t length = findOutside(std::string_view(text).substr(open + 1), '>');
    if (length == none)
      throw invalidInput("a '<' is never closed");
    for (auto& [value, choices] : options(text.substr(open + 1, length), made)) {
      choices.insert(made.begin(), made.end());
      expand(text.substr(0, open) + value + text.substr(open + length + 2), choices);
    }
  }

  /// What a choice may become, each with the names that it then binds.
  std::vector<std::pair<std::string, Choices>> options(const std::string& choice, const Choices& made) {
    std::vector<std::pair<std::string, Choices>> found;
    if (const size_t equals = findOutside(choice, '='); equals != none || findOutside(choice, '|') != none) {
      const std::string name = equals == none ? "" : choice.substr(0, equals);
      for (const std::string_view value : alternativesOf(std::string_view(choice).substr(equals + 1)))
        found.push_back({std::string(value), {{name, std::string(value)}}});
    } else if (const size_t colon = choice.find(':'); colon != none) {
      const std::string list = choice.substr(colon + 1);
      for (const Choices& row : rowsOf(list))
        found.push_back({row.at(list), {{choice.substr(0, colon), row.at(list)}}});
    } else if (choice.starts_with('~')) {
      const std::string list = choice.substr(1);
      const Choices& row = rowsOf(list)[turns[list]++ % rowsOf(list).size()];
      found.emplace_back(row.at(list), row);
    } else if (made.contains(choice)) {
      found.push_back({made.at(choice), {}});
    } else {
      for (const Choices& row : rowsOf(choice))
        found.emplace_back(row.at(choice), row);
    }
    return found;
  }

  const std::vector<Choices>& rowsOf(const std::string& name) const {
    const auto found = patterns.tables_.find(name);
    if (found == patterns.tables_.end())
      throw invalidInput("there is no list named '{}'", name);
    return found->second;
  }
};

void Patterns::define(std::string_view definition) {
  const size_t equals = definition.find('=');
  if (equals == none)
    throw invalidInput("a definition needs a '='");
  const std::vector<std::string> names = wordsOf(definition.substr(0, equals));
  std::vector<Choices> rows;
  for (const std::string_view alternative : alternativesOf(definition.substr(equals + 1))) {
    const std::vector<std::string> fields = split(alternative, '&');
    if (fields.size() != names.size())
      throw invalidInput("'{}' does not have {} fields", trimmed(alternative), names.size());
    Choices& row = rows.emplace_back();
    for (size_t column = 0; column < names.size(); ++column)
      row[names[column]] = trimmed(fields[column]);
  }
  for (const std::string& name : names)
    tables_[name] = rows;
}

std::vector<std::string> Patterns::expand(std::string_view pattern) const {
  Expansion expansion{*this};
  expansion.expand(std::string(pattern), {});
  return std::move(expansion.results);
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(words.back().size())))
    words.emplace_back(text.substr(0, text.find_first_of(space)));
  return words;
}

} // namespace drywave::conformance
