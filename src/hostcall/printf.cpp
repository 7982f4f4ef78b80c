#include "hostcall/printf.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

namespace drywave::hostcall {
namespace {

template <typename T>
std::string formatOne(const std::string& specification, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

class Formatter {
public:
  explicit Formatter(std::span<const uint64_t> words) : words_(words) {}

  std::string format() {
    const std::string pattern = takeString();
    std::string text;
    for (size_t next = 0;;) {
      const size_t start = pattern.find('%', next);
      text += pattern.substr(next, start - next);
      const size_t last =
          start == pattern.npos ? start : pattern.find_first_not_of("-+ #0123456789.*hljztL", start + 1);
      // In a buffer, a null string takes no words.
      if (last == pattern.npos || (pattern[last] != '%' && pattern[last] != 's' && words_.empty()))
        return text;
      text += convert(pattern.substr(start, last - start), pattern[last]);
      next = last + 1;
    }
  }

private:
  uint64_t takeWord() {
    if (words_.empty())
      return 0;
    const uint64_t word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  std::string takeString() {
    const auto* start = reinterpret_cast<const char*>(words_.data());
    std::string text(start, std::find(start, start + words_.size_bytes(), '\0'));
    words_ = words_.subspan(std::min(text.size() / sizeof(uint64_t) + 1, words_.size()));
    return text;
  }

  /// Writes the widths that come as arguments into the specification.
  std::string withoutStars(std::string options) {
    for (size_t star = 0; (star = options.find('*')) != options.npos;) {
      const auto number = static_cast<int32_t>(takeWord());
      if (number < 0 && options[star - 1] == '.')
        options.erase(star - 1, 2);
      else
        options.replace(star, 1, std::to_string(number));
    }
    return options;
  }

  std::string convert(const std::string& written, char conversion) {
    const std::string options = withoutStars(written);
    const std::string withoutLength = options.substr(0, options.find_first_of("hljztL")) + conversion;
    if (std::strchr("diouxX", conversion) != nullptr)
      return formatOne(options + conversion, takeWord());
    if (std::strchr("fFeEgGaA", conversion) != nullptr)
      return formatOne(withoutLength, std::bit_cast<double>(takeWord()));
    switch (conversion) {
    case '%':
      return "%";
    case 'c':
      return formatOne(withoutLength, static_cast<int>(takeWord()));
    case 'p':
      return formatOne(withoutLength, reinterpret_cast<void*>(takeWord()));
    case 's':
      return formatOne(withoutLength, takeString().c_str());
    case 'n':
      takeWord();
      return {};
    default:
      return written + conversion;
    }
  }

  std::span<const uint64_t> words_;
};

} // namespace

std::string formatPrintf(std::span<const uint64_t> words) { return Formatter(words).format(); }

void printNow(FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

} // namespace drywave::hostcall
