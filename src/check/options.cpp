#include "check/options.h"

#include "object/code_object.h"
#include "object/kernel_names.h"
#include "support/error.h"
#include "support/number.h"
#include "support/process.h"
#include "support/text.h"

#include <fnmatch.h>

#include <algorithm>

namespace drywave::check {
namespace {

constexpr const char *toolsVariable = "DRYWAVE_CHECK", *leaksVariable = "DRYWAVE_CHECK_LEAKS",
                     *seedVariable = "DRYWAVE_CHECK_SEED", *kernelsVariable = "DRYWAVE_CHECK_KERNELS",
                     *suppressionsVariable = "DRYWAVE_CHECK_SUPPRESSIONS";

uint64_t parseSeed(const std::string& text) try { return parseNumber(text); } catch (const Error& error) {
  throw error.within(seedVariable);
}

} // namespace

bool Options::chooses(std::string_view mangledName) const {
  const std::string name(mangledName);
  return kernels.empty() || std::ranges::any_of(kernels, [&](const std::string& pattern) {
           return object::isNamed(name, pattern) || fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
                  fnmatch(pattern.c_str(), object::demangle(name).c_str(), 0) == 0;
         });
}

std::map<std::string, std::optional<std::string>> Options::environment() const {
  return {{toolsVariable, tools.str()},
          {leaksVariable, leaks ? "1" : ""},
          {seedVariable, scheduleSeed ? std::to_string(*scheduleSeed) : ""},
          {kernelsVariable, join(kernels, "\n")},
          {suppressionsVariable, suppressions.str()}};
}

std::optional<Options> Options::fromEnvironment() {
  const std::optional<std::string> tools = environmentVariable(toolsVariable);
  if (!tools)
    return std::nullopt;
  Options options{.tools = ToolSet::parse(*tools), .leaks = environmentVariable(leaksVariable).has_value()};
  if (const auto seed = environmentVariable(seedVariable))
    options.scheduleSeed = parseSeed(*seed);
  if (const auto kernels = environmentVariable(kernelsVariable))
    options.kernels = split(*kernels, '\n');
  options.suppressions.add(environmentVariable(suppressionsVariable).value_or(""), suppressionsVariable);
  return options;
}

} // namespace drywave::check
