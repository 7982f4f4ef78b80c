#include "cli/argument_spec.h"

#include "cli/options.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace drywave::cli {
namespace {

using Kind = ArgumentSpec::Kind;

constexpr auto numberTypes = std::to_array<NumberType>({
    {"i8", 1, ",char,signed char,"},
    {"u8", 1, ",unsigned char,uchar,"},
    {"i16", 2, ",short,"},
    {"u16", 2, ",unsigned short,ushort,"},
    {"i32", 4, ",int,"},
    {"u32", 4, ",unsigned int,uint,"},
    {"i64", 8, ",long,long long,"},
    {"u64", 8, ",unsigned long,unsigned long long,ulong,"},
    {"f16", 2, ",half,__half,_Float16,"},
    {"f32", 4, ",float,"},
    {"f64", 8, ",double,"},
});

const NumberType* findType(std::string_view name) {
  const auto* found = std::ranges::find(numberTypes, name, &NumberType::name);
  return found != numberTypes.end() ? found : nullptr;
}

Bytes bytesOf(auto number, size_t size) {
  Bytes bytes(size);
  std::memcpy(bytes.data(), &number, size);
  return bytes;
}

template <typename Float>
Bytes parseFloat(std::string_view text) {
  Float number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end())
    throw invalidInput("'{}' is not a number that fits in {} bits", text, 8 * sizeof number);
  return bytesOf(number, sizeof number);
}

Bytes parseInteger(const NumberType& type, std::string_view text) {
  const uint64_t most = UINT64_MAX >> (64 - 8 * type.bytes);
  if (type.name.starts_with('u'))
    return bytesOf(parseNumber(text, 0, most), type.bytes);
  try {
    return bytesOf(text.starts_with('-') ? -parseNumber(text.substr(1), 0, most / 2 + 1)
                                         : parseNumber(text, 0, most / 2),
                   type.bytes);
  } catch (const Error&) {
    throw invalidInput("'{}' is not a whole number from -{} to {}", text, most / 2 + 1, most / 2);
  }
}

Bytes parseValue(const NumberType& type, std::string_view text) {
  if (!type.isFloat())
    return parseInteger(type, text);
  if (type.bytes == 2)
    throw invalidInput("give the bits of a half, as in u16:0x3c00 or bytes:003c");
  return type.bytes == 4 ? parseFloat<float>(text) : parseFloat<double>(text);
}

Bytes parseHex(std::string_view text) {
  if (text.empty() || text.size() % 2 != 0 || text.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
    throw invalidInput("'{}' is not two hexadecimal digits for each byte", text);
  Bytes bytes(text.size() / 2);
  for (size_t index = 0; index < bytes.size(); ++index)
    std::from_chars(text.data() + 2 * index, text.data() + 2 * index + 2, bytes[index], 16);
  return bytes;
}

/// As in "16x32xf32". Empty for anything that does not end in a type.
std::optional<npy::Layout> parseLayout(const std::string& text) {
  constexpr size_t maxDimensions = 32;
  std::vector<std::string> pieces = split(text, 'x');
  const NumberType* type = findType(pieces.back());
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
  ArgumentSpec spec{.kind = Kind::Buffer};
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
    return {.kind = Kind::Null, .value = Bytes(sizeof(uint64_t))};
  const std::string kind = text.substr(0, text.find(':')), rest = text.substr(std::min(kind.size() + 1, text.size()));
  if (!rest.empty()) {
    if (kind == "in" || kind == "out" || kind == "inout")
      return parseBuffer(kind, rest);
    if (kind == "local")
      return {.kind = Kind::Local, .bytes = parseNumber(rest, 1, INT32_MAX)};
    if (kind == "bytes")
      return {.kind = Kind::Raw, .value = parseHex(rest)};
    if (const NumberType* type = findType(kind))
      return {.kind = Kind::Number, .value = parseValue(*type, rest), .type = type};
  }
  throw invalidInput("an argument is one of in:FILE, out:FILE:BYTES, inout:FILE:RESULT, i32:N, u32:N, i64:N, u64:N, "
                     "f32:X, f64:X, bytes:HEX, local:BYTES and null");
}

} // namespace

std::string NumberType::numpyName() const { return fmt::format("{}{}{}", bytes == 1 ? '|' : '<', name[0], bytes); }

const NumberType* NumberType::ofParameter(std::string_view spelling) {
  for (const std::string_view suffix : {"*", " const", " volatile"})
    if (spelling.ends_with(suffix))
      spelling.remove_suffix(suffix.size());
  const std::string key = fmt::format(",{},", spelling);
  const auto* found = std::ranges::find_if(numberTypes, [&](auto& type) { return type.spellings.contains(key); });
  return found != numberTypes.end() ? found : nullptr;
}

ArgumentSpec ArgumentSpec::parse(const std::string& text) try {
  ArgumentSpec spec = parseUnlabelled(text);
  spec.text = text;
  return spec;
} catch (const Error& error) {
  throw error.within(text);
}

} // namespace drywave::cli
