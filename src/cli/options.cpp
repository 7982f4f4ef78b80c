#include "cli/options.h"

#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::cli {

ValueHandler forEachItem(ValueHandler handler) {
  return [handler = std::move(handler)](const std::string& items) {
    for (const std::string& item : split(items, ','))
      handler(item);
  };
}

std::pair<std::string, std::string> splitAssignment(const std::string& text, std::string_view form) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw invalidInput("'{}' is not {}", text, form);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Option& Option::required() {
  isRequired = true;
  return *this;
}

Option& Option::repeatable() {
  isRepeatable = true;
  return *this;
}

Option& Option::defaultFrom(std::string variable) {
  defaultVariable = std::move(variable);
  return *this;
}

Option& Options::flag(std::string names, std::string help, bool& variable) {
  return value(std::move(names), "", std::move(help), [&variable](const std::string&) { variable = true; });
}

Option& Options::value(std::string names, std::string valueName, std::string help, ValueHandler handler) {
  return declared_.emplace_back(Option{std::move(names), std::move(valueName), std::move(help), std::move(handler)});
}

Option& Options::choice(std::string names, std::vector<std::string> choices, std::string help, ValueHandler handler) {
  std::string valueName = join(choices, "|");
  auto checked = [choices = std::move(choices), handler = std::move(handler)](const std::string& chosen) {
    if (std::find(choices.begin(), choices.end(), chosen) == choices.end())
      throw invalidInput("'{}' is not one of {}{}", chosen, join(choices), didYouMean(chosen, choices));
    handler(chosen);
  };
  return value(std::move(names), std::move(valueName), std::move(help), std::move(checked));
}

Option& Options::positional(std::string name, std::string help, ValueHandler handler) {
  return value(std::move(name), "", std::move(help), std::move(handler));
}

void Options::trailing(std::string name, std::string help, std::vector<std::string>& list) {
  trailing_ = Option{"--", std::move(name), std::move(help), appendTo(list)};
}

} // namespace drywave::cli
