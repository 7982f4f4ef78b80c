#include "support/markup.h"

#include "support/bytes.h"

#include <fmt/core.h>

#include <bit>

namespace drywave {
namespace {

/// Of the character at the start of `text`, or zero if it is not well-formed UTF-8 or XML forbids it.
size_t lengthOfCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  if (lead < 0x80)
    return lead >= ' ' || lead == '\n' || lead == '\t' ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size())
    return 0;
  uint32_t code = lead & (0x7f >> length);
  for (const uint8_t byte : asBytes(text.substr(1, length - 1))) {
    if (byte >> 6 != 2)
      return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const uint32_t least = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
  const bool isSurrogate = code >> 11 == 0xd800 >> 11;
  return code >= least && code <= 0x10ffff && !isSurrogate && code != 0xfffe && code != 0xffff ? length : 0;
}

} // namespace

std::string escapeMarkup(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = lengthOfCharacter(text);
    if (std::string_view("&<>\"'").contains(text.front()))
      result += fmt::format("&#{};", static_cast<int>(text.front()));
    else
      result += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

} // namespace drywave
