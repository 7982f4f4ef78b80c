#include "workflow/document.h"

#include "support/hash.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace drywave::workflow {
namespace {

constexpr std::array kindNames{"a table",    "a list",        "a string", "a whole number",
                               "a fraction", "true or false", "a date"};

Error wrongKind(const Node& node, Node::Kind expected) {
  return node.error("expected {}, but found {}", kindNames.at(std::to_underlying(expected)),
                    kindNames.at(std::to_underlying(node.kind)));
}

} // namespace

std::string suggestFrom(std::string_view name, const Strings& choices) {
  if (choices.empty())
    return "; there are none";
  const std::string suggestion = didYouMean(name, choices);
  return suggestion.empty() ? "; the choices are " + join(choices) : suggestion;
}

std::string Node::where() const { return path.empty() ? place : place + ": " + path; }

std::span<const Node> Node::entries() const {
  if (kind != Kind::Table)
    throw wrongKind(*this, Kind::Table);
  return children;
}

const Node* Node::find(std::string_view name) const {
  const std::span<const Node> all = entries();
  const auto found = std::ranges::find(all, name, &Node::key);
  return found == all.end() ? nullptr : &*found;
}

const Node& Node::require(std::string_view name) const {
  if (const Node* found = find(name))
    return *found;
  throw error("the key '{}' is missing", name);
}

std::span<const Node> Node::entriesOf(std::string_view name) const {
  const Node* table = find(name);
  return table != nullptr ? table->entries() : std::span<const Node>();
}

void Node::allowKeys(const Strings& names) const {
  for (const Node& entry : entries())
    if (std::ranges::count(names, entry.key) == 0)
      throw entry.error("unknown key '{}'{}", entry.key, suggestFrom(entry.key, names));
}

std::span<const Node> Node::items() const {
  if (kind != Kind::List)
    throw wrongKind(*this, Kind::List);
  return children;
}

std::span<const Node> Node::itemsOf(std::string_view name) const {
  const Node* list = find(name);
  return list != nullptr ? list->items() : std::span<const Node>();
}

const std::string& Node::string() const {
  if (kind != Kind::String)
    throw wrongKind(*this, Kind::String);
  if (text.contains('\0'))
    throw error("the string holds a NUL character");
  return text;
}

unsigned Node::number(unsigned least, unsigned most) const {
  if (kind != Kind::Integer && kind != Kind::String)
    throw wrongKind(*this, Kind::Integer);
  unsigned value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || *end != '\0' || value < least || value > most)
    throw error("'{}' is not a whole number from {} to {}", text, least, most);
  return value;
}

bool Node::boolean() const {
  if (text != "true" && text != "false")
    throw wrongKind(*this, Kind::Boolean);
  return text == "true";
}

std::string Node::hash() const {
  Hasher hasher;
  hasher.add(std::to_underlying(kind)).add(key).add(text);
  for (const Node& child : children)
    hasher.add(child.hash());
  return hasher.digest();
}

} // namespace drywave::workflow
