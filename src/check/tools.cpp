#include "check/tools.h"

#include "support/error.h"
#include "support/text.h"

namespace drywave::check {
namespace {

struct Description {
  std::string_view name, purpose;
};

constexpr std::array<Description, allTools.size()> descriptions{{
    {"memory", "Accesses that are out of bounds, to freed memory or to constants, and leaks"},
    {"init", "Uninitialised values that reach a result, an address or a branch"},
    {"race", "Accesses to one location that nothing orders"},
    {"sync", "Waves that wait for ever"},
    {"wait", "Registers and LDS locations that are used before the wait that covers them"},
    {"hazard", "Missing wait states"},
}};

std::vector<std::string> namesOf(ToolSet tools) {
  std::vector<std::string> names;
  for (const Tool tool : allTools)
    if (tools.has(tool))
      names.emplace_back(nameOf(tool));
  return names;
}

} // namespace

std::string_view nameOf(Tool tool) { return descriptions.at(std::to_underlying(tool)).name; }

std::string_view purposeOf(Tool tool) { return descriptions.at(std::to_underlying(tool)).purpose; }

Tool parseTool(std::string_view name) {
  for (const Tool tool : allTools)
    if (nameOf(tool) == name)
      return tool;
  const std::vector<std::string> names = namesOf(ToolSet::all());
  throw invalidInput("there is no tool '{}', only {}{}", name, join(names), didYouMean(name, names));
}

ToolSet ToolSet::parse(std::string_view names) {
  if (names == "all")
    return all();
  ToolSet tools;
  for (const std::string& name : split(names, ','))
    tools.add(parseTool(name));
  return tools;
}

std::string ToolSet::str() const { return join(namesOf(*this), ","); }

} // namespace drywave::check
