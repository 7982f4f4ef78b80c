#include "object/kernel_names.h"

#include "object/code_object.h"

namespace drywave::object {
namespace {

/// `text` without the brackets that it ends in, and what they hold.
std::string_view withoutLast(std::string_view text, char open, char close) {
  if (!text.ends_with(close))
    return text;
  int depth = 0;
  for (size_t place = text.size(); place-- != 0;) {
    depth += text[place] == close ? 1 : text[place] == open ? -1 : 0;
    if (depth == 0)
      return text.substr(0, place);
  }
  return text;
}

std::string_view withoutTemplateArguments(std::string_view name) { return withoutLast(name, '<', '>'); }

/// Whether `name` is all of `text` but its return type or leading namespaces.
bool endsInName(std::string_view text, std::string_view name) {
  if (!text.ends_with(name))
    return false;
  text.remove_suffix(name.size());
  return text.empty() || text == "void " || text.ends_with("::");
}

} // namespace

std::string_view withoutParameters(std::string_view demangled) { return withoutLast(demangled, '(', ')'); }

bool isNamed(std::string_view symbol, std::string_view name) {
  const std::string demangled = demangle(symbol);
  const std::string_view plain = withoutParameters(demangled);
  return symbol == name || endsInName(demangled, name) || endsInName(plain, name) ||
         endsInName(withoutTemplateArguments(plain), name);
}

} // namespace drywave::object
