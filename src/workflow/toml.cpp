// The one file that knows the TOML library.
#include "support/file.h"
#include "support/limits.h"
#include "support/text_file.h"
#include "workflow/document.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>

namespace drywave::workflow {
namespace {

void fill(Node& node, const toml::node& value, const std::string& file, unsigned depth);

Error tooDeep(const std::string& place) {
  return invalidInput("{}: it is nested too deeply: a recipe may have {} levels", place, limits::nesting);
}

/// Of the string or the comment that `text` starts with, and else one.
size_t lengthOfPiece(std::string_view text) {
  const char first = text.front();
  if (first != '"' && first != '\'')
    return first == '#' ? std::min(text.find('\n'), text.size()) : 1;
  const std::string quotes(text.starts_with(std::string(3, first)) ? 3 : 1, first);
  size_t end = quotes.size();
  while (end < text.size() && !text.substr(end).starts_with(quotes))
    end += first == '"' && text[end] == '\\' ? 2 : 1;
  return std::min(text.find_first_not_of(first, end), text.size());
}

/// The library bounds the nesting of values, but overruns the stack on a key with thousands of dots.
void checkDottedKeys(std::string_view text, const std::string& file) {
  unsigned dots = 0;
  for (size_t place = 0; place < text.size(); place += lengthOfPiece(text.substr(place))) {
    const char letter = text[place];
    dots = letter == '\n' || letter == ',' || letter == '=' ? 0 : dots + (letter == '.');
    if (dots == limits::nesting)
      throw tooDeep(fmt::format("{}:{}", file, 1 + std::ranges::count(text.substr(0, place), '\n')));
  }
}

std::string textOfRecipe(const std::string& path) {
  const MappedFile file(path);
  try {
    limits::checkSize("the recipe", file.bytes().size(), limits::recipe);
    return decodeText(file.bytes());
  } catch (const Error& error) {
    throw error.within(path);
  }
}

std::string placeOf(const toml::source_region& region, const std::string& file) {
  return fmt::format("{}:{}", file, region.begin.line);
}

/// TOML gives keys no order, but recipes do: an axis's first value is its control.
void fillTable(Node& node, const toml::table& table, const std::string& file, unsigned depth) {
  if (table.size() > limits::keysInTable)
    throw node.error("a table may have {} keys at most", limits::keysInTable);
  std::multimap<toml::source_position, Node> entries;
  for (const auto& [key, value] : table) {
    Node entry{.key = std::string(key.str()), .place = placeOf(key.source(), file)};
    entry.path = node.path.empty() ? entry.key : node.path + '.' + entry.key;
    fill(entry, value, file, depth + 1);
    entries.emplace(key.source().begin, std::move(entry));
  }
  for (auto& [position, entry] : entries)
    node.children.push_back(std::move(entry));
}

void fill(Node& node, const toml::node& value, const std::string& file, unsigned depth) {
  if (depth > limits::nesting)
    throw tooDeep(node.place);
  const auto set = [&](Node::Kind kind, std::string text = {}) {
    node.kind = kind;
    node.text = std::move(text);
  };
  if (const toml::table* table = value.as_table()) {
    fillTable(node, *table, file, depth);
  } else if (const toml::array* list = value.as_array()) {
    set(Node::Kind::List);
    for (const toml::node& item : *list)
      fill(node.children.emplace_back(Node{.path = node.path, .place = placeOf(item.source(), file)}), item, file,
           depth + 1);
  } else if (const auto* string = value.as_string()) {
    set(Node::Kind::String, string->get());
  } else if (const auto* integer = value.as_integer()) {
    set(Node::Kind::Integer, std::to_string(integer->get()));
  } else if (const auto* fraction = value.as_floating_point()) {
    set(Node::Kind::Float, fmt::format("{}", fraction->get()));
  } else if (const auto* boolean = value.as_boolean()) {
    set(Node::Kind::Boolean, boolean->get() ? "true" : "false");
  } else {
    set(Node::Kind::Date);
  }
}

} // namespace

Node readDocument(const std::string& path) {
  const std::string text = textOfRecipe(path);
  if (text.contains('\0'))
    throw invalidInput("{}:1: this is binary, or UTF-16 with no byte order mark; save it as UTF-8", path);
  checkDottedKeys(text, path);
  try {
    Node root{.place = path + ":1"};
    fillTable(root, toml::parse(text), path, 0);
    return root;
  } catch (const toml::parse_error& error) {
    throw invalidInput("{}: {}", placeOf(error.source(), path), error.description());
  }
}

} // namespace drywave::workflow
