#include "ptx/hip_names.h"

#include "ptx/library.h"
#include "ptx/syntax.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace drywave::ptx {
namespace {

/// Keywords, and the macros of the C library that do not look like macros.
constexpr std::string_view reserved =
    "alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|char8_t|char16_t|char32_t|class|compl|"
    "concept|const|consteval|constexpr|constinit|const_cast|continue|co_await|co_return|co_yield|decltype|default|"
    "delete|do|double|dynamic_cast|else|enum|explicit|export|extern|false|float|for|friend|goto|if|inline|int|long|"
    "mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected|public|register|"
    "reinterpret_cast|requires|return|short|signed|sizeof|static|static_assert|static_cast|struct|switch|template|this|"
    "thread_local|throw|true|try|typedef|typeid|typename|typeof|union|unsigned|using|virtual|void|volatile|wchar_t|"
    "while|xor|xor_eq|main|ptx|alloca|assert|errno|linux|offsetof|stderr|stdin|stdout|unix|EOF|NAN|NULL|INFINITY";

bool looksLikeMacro(std::string_view name) {
  return name.contains('_') && !name.ends_with('_') && !name.starts_with("L_") && !name.starts_with("BB") &&
         std::ranges::none_of(name, [](unsigned char letter) { return std::islower(letter); });
}

/// The last part of the qualified name that a mangled one starts with.
std::string_view plainNameOf(std::string_view name) {
  if (!name.starts_with("_Z"))
    return name;
  std::string_view rest = name.substr(std::min(name.find_first_not_of("_ZNLK"), name.size())), last = name;
  for (size_t length = 0;; rest.remove_prefix(length)) {
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), length);
    rest = {end, rest.end()};
    if (error != std::errc{} || length == 0 || length > rest.size())
      return last;
    last = rest.substr(0, length);
    if (!name.substr(0, 4).contains('N'))
      return last;
  }
}

} // namespace

std::string HipNames::add(std::string_view name) {
  std::string identifier(plainNameOf(name));
  std::ranges::replace_if(identifier, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  identifier.erase(0, identifier.find_first_not_of('_'));
  if (identifier.empty() || std::isdigit(static_cast<unsigned char>(identifier[0])))
    identifier.insert(0, "v");
  if (isOneOf(identifier, reserved) || isLibraryName(identifier) || looksLikeMacro(identifier))
    identifier += '_';

  const std::string stem = identifier;
  while (isTaken(identifier))
    identifier = fmt::format("{}_{}", stem, ++clashes_);
  taken_.insert(identifier);
  return identifier;
}

bool HipNames::isTaken(const std::string& identifier) const {
  return taken_.contains(identifier) || (outer_ != nullptr && outer_->isTaken(identifier));
}

} // namespace drywave::ptx
