#include "verify/fields.h"

#include "support/number.h"

#include <algorithm>
#include <cmath>

namespace drywave::verify {
namespace {

using workflow::blame;

constexpr uint64_t largestBuffer = uint64_t{1} << 40;
constexpr size_t mostDimensions = 32;

/// Strings count, since that is what a variable gives.
const std::string& numeral(const Node& node) {
  if (node.kind != Node::Kind::Integer && node.kind != Node::Kind::Float && node.kind != Node::Kind::String)
    throw node.error("expected a number");
  return node.text;
}

std::vector<uint64_t> readShape(const Node& list) {
  if (list.items().empty() || list.items().size() > mostDimensions)
    throw list.error("a shape has 1 to {} sizes", mostDimensions);
  std::vector<uint64_t> shape;
  for (const Node& size : list.items())
    shape.push_back(wholeNumber(size, 1, largestBuffer));
  return shape;
}

uint64_t bytesOfShape(const Node& owner, const Layout& layout) {
  uint64_t bytes = layout.element().bytes;
  for (const uint64_t size : layout.shape)
    if (__builtin_mul_overflow(bytes, size, &bytes) || bytes > largestBuffer)
      throw owner.error("that is more than {} bytes", largestBuffer);
  return bytes;
}

} // namespace

uint64_t wholeNumber(const Node& node, uint64_t least, uint64_t most) {
  const std::string& text = numeral(node);
  return blame(node, [&] { return parseNumber(text, least, most); });
}

double finiteNumber(const Node& node) {
  const NumberType& type = *NumberType::find("f64");
  const double number = type.valueOf(type.bitsAt(numberOfType(node, type), 0));
  if (!std::isfinite(number))
    throw node.error("expected a finite number, but found {}", node.text);
  return number;
}

double magnitude(const Node& node) {
  const double number = finiteNumber(node);
  if (number < 0)
    throw node.error("it cannot be negative");
  return number;
}

Bytes numberOfType(const Node& node, const NumberType& type) {
  const std::string& text = numeral(node);
  return blame(node, [&] { return type.parse(text); });
}

const NumberType& numberType(const Node& node) {
  Strings names;
  for (const NumberType& type : NumberType::all())
    names.emplace_back(type.name);
  return NumberType::all()[choice(node, names)];
}

size_t choice(const Node& node, const Strings& choices) {
  const auto found = std::ranges::find(choices, node.string());
  if (found == choices.end())
    throw node.error("'{}' is not known here{}", node.text, workflow::suggestFrom(node.text, choices));
  return found - choices.begin();
}

bool isSet(const Node& table, std::string_view key) {
  const Node* flag = table.find(key);
  return flag != nullptr && flag->boolean();
}

const Node* oneOf(const Node& table, const Strings& keys) {
  const Node* found = nullptr;
  for (const Node& entry : table.entries()) {
    if (std::ranges::count(keys, entry.key) == 0)
      continue;
    if (found != nullptr)
      throw entry.error("'{}' and '{}' do not go together", found->key, entry.key);
    found = &entry;
  }
  return found;
}

Layout readLayout(const Node& table, Layout layout) {
  const auto setSize = [&](const Node& owner, uint64_t bytes) {
    if (layout.bytes != 0 && layout.bytes != bytes)
      throw owner.error("that is {} bytes, but the buffer has {}", bytes, layout.bytes);
    layout.bytes = bytes;
  };
  if (const Node* name = table.find("type")) {
    const NumberType& type = numberType(*name);
    if (type.bytes != layout.element().bytes)
      layout.shape.clear();
    layout.type = &type;
  }
  if (const Node* bytes = table.find("bytes"))
    setSize(*bytes, wholeNumber(*bytes, 1, largestBuffer));
  if (const Node* shape = table.find("shape")) {
    if (layout.type == nullptr)
      throw shape->error("a shape needs a 'type' beside it");
    layout.shape = readShape(*shape);
    setSize(*shape, bytesOfShape(*shape, layout));
  }
  if (layout.bytes % layout.element().bytes != 0)
    throw table.error("{} bytes are no whole number of {}", layout.bytes, layout.element().name);
  return layout;
}

} // namespace drywave::verify
