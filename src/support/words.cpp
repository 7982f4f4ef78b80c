#include "support/words.h"

#include <fmt/core.h>

#include <algorithm>

namespace drywave {

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return (letter < ' ' && letter != '\t') || letter == 0x7f; }, '?');
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun,
                     count == 1                                    ? ""
                     : noun.ends_with("ch") || noun.ends_with('s') ? "es"
                                                                   : "s");
}

} // namespace drywave
