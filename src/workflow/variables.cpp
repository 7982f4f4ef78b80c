#include "workflow/variables.h"

#include "support/limits.h"
#include "support/process.h"

#include <algorithm>
#include <regex>

namespace drywave::workflow {
namespace {

/// The library takes stack for each character.
constexpr size_t longestValue = 4096, longestPattern = 1024;

Strings namesOf(const Variables& variables) {
  Strings names;
  for (const auto& [name, value] : variables)
    names.push_back(name);
  return names;
}

bool matches(const Node& pattern, const std::string& value) {
  if (pattern.string().size() > longestPattern)
    throw pattern.error("a pattern may have {} characters at most", longestPattern);
  try {
    // Without the second flag, a pattern such as (a*)*b takes exponential time.
    const std::regex expression(pattern.text, std::regex::ECMAScript | std::regex_constants::__polynomial);
    return value.size() <= longestValue && std::regex_match(value, expression);
  } catch (const std::regex_error& error) {
    throw pattern.error("'{}' is not a regular expression: {}", pattern.text, error.what());
  }
}

struct Assignment {
  std::string value;
  std::string origin;
};

Assignment assignmentOf(const Node& variable, const Variables& given) {
  if (given.contains(variable.key))
    return {given.at(variable.key), "--var"};
  const Node* renamed = variable.find("env");
  const std::string& name = renamed != nullptr ? renamed->string() : variable.key;
  if (const std::optional<std::string> value = environmentVariable(name.c_str()))
    return {*value, "the environment variable " + name};
  const Node* fallback = variable.find("default");
  if (fallback == nullptr)
    throw variable.error("there is no default: pass --var {}=VALUE, or set {} in the environment", variable.key, name);
  const bool readsAsWritten = fallback->kind == Node::Kind::Integer || fallback->kind == Node::Kind::Boolean;
  return {readsAsWritten ? fallback->text : fallback->string(), "its default"};
}

std::string valueOf(const Node& variable, const Variables& given) {
  variable.allowKeys({"default", "pattern", "env"});
  const Assignment assignment = assignmentOf(variable, given);
  if (const Node* pattern = variable.find("pattern"); pattern != nullptr && !matches(*pattern, assignment.value))
    throw pattern->error("the value '{}', from {}, does not match {}", assignment.value, assignment.origin,
                         pattern->text);
  return assignment.value;
}

/// `added` counts the bytes that variables have put into the recipe.
std::string expanded(const Node& string, const Variables& variables, uint64_t& added) {
  std::string result;
  for (std::string_view rest = string.text; !rest.empty();) {
    if (rest.starts_with("$${")) {
      result += "${";
      rest.remove_prefix(3);
    } else if (rest.starts_with("${")) {
      const size_t end = rest.find('}');
      if (end == std::string_view::npos)
        throw string.error("'${{' is not closed; write '$${{' for the characters themselves");
      const std::string name(rest.substr(2, end - 2));
      if (!variables.contains(name))
        throw string.error("'{}' is not one of the variables in [var]{}", name, suggestFrom(name, namesOf(variables)));
      added += variables.at(name).size();
      blame(string, [&] { limits::checkSize("what the variables add to the recipe", added, limits::recipe); });
      result += variables.at(name);
      rest.remove_prefix(end + 1);
    } else {
      result += rest.front();
      rest.remove_prefix(1);
    }
  }
  return result;
}

void expand(Node& node, const Variables& variables, uint64_t& added) {
  if (node.kind == Node::Kind::String)
    node.text = expanded(node, variables, added);
  for (Node& child : node.children)
    if (child.path != "var")
      expand(child, variables, added);
}

} // namespace

Variables expandVariables(Node& recipe, const Variables& given) {
  Strings declared;
  for (const Node& variable : recipe.entriesOf("var"))
    declared.push_back(variable.key);
  for (const auto& [name, value] : given)
    if (std::ranges::count(declared, name) == 0)
      throw invalidInput("--var: '{}' is not one of the recipe's variables{}", name, suggestFrom(name, declared));

  Variables variables;
  for (const Node& variable : recipe.entriesOf("var"))
    variables[variable.key] = valueOf(variable, given);
  uint64_t added = 0;
  expand(recipe, variables, added);
  return variables;
}

} // namespace drywave::workflow
