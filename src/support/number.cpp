#include "support/number.h"

#include "support/error.h"

#include <charconv>

namespace drywave {

uint64_t parseNumber(std::string_view text, uint64_t least, uint64_t most) {
  const bool isHexadecimal = text.starts_with("0x");
  const std::string_view digits = text.substr(isHexadecimal ? 2 : 0);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, isHexadecimal ? 16 : 10);
  if (error != std::errc() || end != digits.end() || number < least || number > most)
    throw invalidInput("'{}' is not a whole number from {} to {}", text, least, most);
  return number;
}

Bytes parseHex(std::string_view text) {
  if (text.empty() || text.size() % 2 != 0 || text.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
    throw invalidInput("'{}' is not two hexadecimal digits for each byte", text);
  Bytes bytes(text.size() / 2);
  for (size_t index = 0; index < bytes.size(); ++index)
    std::from_chars(text.data() + 2 * index, text.data() + 2 * index + 2, bytes[index], 16);
  return bytes;
}

} // namespace drywave
