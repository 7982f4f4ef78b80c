// The one file that knows the TOML library.
#include "support/file.h"
#include "workflow/document.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>

namespace drywave::workflow {
namespace {

void fill(Node& node, const toml::node& value, const std::string& file);

std::string placeOf(const toml::source_region& region, const std::string& file) {
  return fmt::format("{}:{}", file, region.begin.line);
}

/// TOML gives keys no order, but recipes do: an axis's first value is its control.
void fillTable(Node& node, const toml::table& table, const std::string& file) {
  std::multimap<toml::source_position, Node> entries;
  for (const auto& [key, value] : table) {
    Node entry{.key = std::string(key.str()), .place = placeOf(key.source(), file)};
    entry.path = node.path.empty() ? entry.key : node.path + '.' + entry.key;
    fill(entry, value, file);
    entries.emplace(key.source().begin, std::move(entry));
  }
  for (auto& [position, entry] : entries)
    node.children.push_back(std::move(entry));
}

void fill(Node& node, const toml::node& value, const std::string& file) {
  const auto set = [&](Node::Kind kind, std::string text = {}) {
    node.kind = kind;
    node.text = std::move(text);
  };
  if (const toml::table* table = value.as_table()) {
    fillTable(node, *table, file);
  } else if (const toml::array* list = value.as_array()) {
    set(Node::Kind::List);
    for (const toml::node& item : *list)
      fill(node.children.emplace_back(Node{.path = node.path, .place = placeOf(item.source(), file)}), item, file);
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
  const std::string text = readTextFile(path);
  if (text.contains('\0'))
    throw invalidInput("{}:1: TOML is UTF-8 text, and this is UTF-16 or binary; save it as UTF-8", path);
  try {
    Node root{.place = path + ":1"};
    fillTable(root, toml::parse(text), path);
    return root;
  } catch (const toml::parse_error& error) {
    throw invalidInput("{}: {}", placeOf(error.source(), path), error.description());
  }
}

} // namespace drywave::workflow
