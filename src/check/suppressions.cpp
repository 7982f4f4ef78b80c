#include "check/suppressions.h"

#include "check/finding.h"
#include "object/kernel_names.h"
#include "support/text.h"
#include "support/text_file.h"

#include <fnmatch.h>

#include <algorithm>

namespace drywave::check {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

bool namesFunction(const std::string& pattern, const std::string& name) {
  return !name.empty() &&
         (matches(pattern, name) || matches(pattern, object::demangle(name)) || object::isNamed(name, pattern));
}

/// A file may be named by any end of its path.
bool namesLine(const std::string& pattern, const object::SourceLine& line) {
  for (const std::string& place : {line.file, fmt::format("{}:{}", line.file, line.line)})
    if (matches(pattern, place) || matches("*/" + pattern, place))
      return true;
  return namesFunction(pattern, line.function);
}

bool namesPlaceOf(const std::string& pattern, const Finding& finding) {
  const auto namesAny = [&](const std::vector<object::SourceLine>& lines) {
    return std::ranges::any_of(lines, [&](const object::SourceLine& line) { return namesLine(pattern, line); });
  };
  return pattern == "*" || namesFunction(pattern, finding.kernel) ||
         std::ranges::any_of(finding.sites, namesAny, &Site::source) ||
         (finding.sites.empty() && namesAny(finding.allocatedAt));
}

} // namespace

Suppressions::Pattern Suppressions::parse(std::string_view line) {
  const size_t colon = line.find(':');
  Pattern pattern{std::string(trimmed(line.substr(0, colon))),
                  std::string(colon == line.npos ? "" : trimmed(line.substr(colon + 1)))};
  if (pattern.place.empty() || pattern.rule.ends_with('/'))
    throw invalidInput("a suppression is TOOL:PLACE or TOOL/KIND:PLACE, as in 'race:scan.hip:40'");
  if (const std::string tool = pattern.rule.substr(0, pattern.rule.find('/')); tool != "*")
    parseTool(tool);
  if (!pattern.rule.contains('/'))
    pattern.rule += "/*";
  return pattern;
}

void Suppressions::add(std::string_view text, std::string_view name) {
  unsigned number = 0;
  for (const std::string& line : linesOf(asBytes(text))) {
    ++number;
    try {
      if (const std::string_view words = trimmed(std::string_view(line).substr(0, line.find('#'))); !words.empty())
        patterns_.push_back(parse(words));
    } catch (const Error& error) {
      throw error.within(fmt::format("{}:{}", name, number));
    }
  }
}

bool Suppressions::cover(const Finding& finding) const {
  return std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
    return matches(pattern.rule, finding.rule()) && namesPlaceOf(pattern.place, finding);
  });
}

std::string Suppressions::str() const {
  std::string text;
  for (const Pattern& pattern : patterns_)
    text += fmt::format("{}:{}\n", pattern.rule, pattern.place);
  return text;
}

} // namespace drywave::check
