#include "ptx/program.h"

#include <charconv>

namespace drywave::ptx {

std::string substituteInputs(std::string_view expression, const std::function<std::string(size_t)>& replacement) {
  std::string text;
  for (size_t dollar = 0; (dollar = expression.find('$')) != std::string_view::npos;) {
    size_t index = 0;
    const char* end = std::from_chars(expression.begin() + dollar + 1, expression.end(), index).ptr;
    text += expression.substr(0, dollar);
    const std::string input = replacement(index);
    text += text.ends_with('-') && input.starts_with('-') ? '(' + input + ')' : input;
    expression = {end, expression.end()};
  }
  return text += expression;
}

} // namespace drywave::ptx
