#include "support/text_file.h"

#include "support/error.h"
#include "support/limits.h"
#include "support/text.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <cctype>

namespace drywave {
namespace {

constexpr std::string_view utf8Mark = "\xef\xbb\xbf";

bool isUtf16(std::string_view text) { return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"); }

} // namespace

bool hasByteOrderMark(ByteView file) { return asText(file).starts_with(utf8Mark) || isUtf16(asText(file)); }

std::string decodeText(ByteView file) {
  limits::checkSize("the text", file.size(), limits::text);
  std::string_view text = asText(file);
  if (isUtf16(text)) {
    const std::vector<char> aligned(text.begin(), text.end());
    std::string converted;
    if (!llvm::convertUTF16ToUTF8String(llvm::ArrayRef(aligned), converted))
      throw invalidInput("the text is damaged UTF-16");
    return converted;
  }
  if (text.starts_with(utf8Mark))
    text.remove_prefix(utf8Mark.size());
  return std::string(text);
}

std::vector<std::string> linesOf(ByteView file) {
  const std::string text = decodeText(file);
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) {
    rest.remove_prefix(lines.emplace_back(rest.substr(0, rest.find_first_of("\r\n"))).size());
    rest.remove_prefix(std::min<size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
  }
  return lines;
}

std::vector<std::string> wordsOf(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace(spaced, '\t', ' ');
  std::vector<std::string> words = split(spaced, ' ');
  std::erase(words, "");
  return words;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

bool isPlainFileName(std::string_view name) {
  const auto isOdd = [](unsigned char letter) {
    return letter < ' ' || std::string_view("/\\:*?\"<>|").contains(letter);
  };
  return !name.empty() && !name.starts_with('.') && std::ranges::none_of(name, isOdd);
}

} // namespace drywave
