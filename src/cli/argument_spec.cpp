#include "cli/argument_spec.h"

#include "support/error.h"
#include "support/number.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::cli {
namespace {

using Kind = ArgumentSpec::Kind;
using numerics::NumberType;

/// As in "16x32xf32". Empty for anything that does not end in a type.
std::optional<npy::Layout> parseLayout(const std::string& text) {
  constexpr size_t maxDimensions = 32;
  std::vector<std::string> pieces = split(text, 'x');
  const NumberType* type = NumberType::find(pieces.back());
  if (type == nullptr || text.starts_with("0x") || pieces.size() > maxDimensions)
    return std::nullopt;
  pieces.pop_back();
  npy::Layout layout{type->numpyName()};
  for (const std::string& piece : pieces)
    layout.shape.push_back(parseNumber(piece));
  return layout;
}

std::pair<std::string, std::string> splitAt(size_t colon, const std::string& text, std::string_view form) {
  if (colon == std::string::npos || colon == 0 || colon + 1 == text.size())
    throw invalidInput("the form is {}", form);
  return {text.substr(0, colon), text.substr(colon + 1)};
}

ArgumentSpec parseBuffer(std::string_view direction, const std::string& rest) {
  ArgumentSpec spec{{.kind = Kind::Buffer}};
  if (direction == "in") {
    spec.input = rest;
  } else if (direction == "inout") {
    std::tie(spec.input, spec.output) = splitAt(rest.find(':'), rest, "inout:FILE:RESULT");
  } else {
    const auto [output, size] = splitAt(rest.rfind(':'), rest, "out:FILE:BYTES");
    spec.output = output;
    spec.layout = parseLayout(size);
    spec.bytes = spec.layout ? spec.layout->bytes() : parseNumber(size);
  }
  return spec;
}

ArgumentSpec parseUnlabelled(const std::string& text) {
  if (text == "null")
    return {{.kind = Kind::Null, .value = Bytes(sizeof(uint64_t))}};
  const std::string kind = text.substr(0, text.find(':')), rest = text.substr(std::min(kind.size() + 1, text.size()));
  if (!rest.empty()) {
    if (kind == "in" || kind == "out" || kind == "inout")
      return parseBuffer(kind, rest);
    if (kind == "local")
      return {{.kind = Kind::Local, .bytes = parseNumber(rest, 1, INT32_MAX)}};
    if (kind == "bytes")
      return {{.kind = Kind::Raw, .value = parseHex(rest)}};
    if (const NumberType* type = NumberType::find(kind))
      return {{.kind = Kind::Number, .value = type->parse(rest), .type = type}};
  }
  throw invalidInput("an argument is one of in:FILE, out:FILE:BYTES, inout:FILE:RESULT, i32:N, u32:N, i64:N, u64:N, "
                     "f32:X, f64:X, bytes:HEX, local:BYTES and null");
}

} // namespace

ArgumentSpec ArgumentSpec::parse(const std::string& text) try {
  ArgumentSpec spec = parseUnlabelled(text);
  spec.text = text;
  return spec;
} catch (const Error& error) {
  throw error.within(text);
}

} // namespace drywave::cli
