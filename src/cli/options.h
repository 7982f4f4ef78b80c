// Subcommands declare their options here as plain data. Only parser.cpp knows the library that parses them.
#pragma once

#include "support/number.h"

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace drywave::cli {

/// Receives one value from the command line, and rejects it by throwing an `Error`.
using ValueHandler = std::function<void(const std::string&)>;

inline ValueHandler storeIn(std::string& variable) {
  return [&variable](const std::string& value) { variable = value; };
}
inline ValueHandler storeJobsIn(unsigned& jobs) {
  return [&jobs](const std::string& count) { jobs = parseNumber(count, 1, 1024); };
}
inline ValueHandler appendTo(std::vector<std::string>& list) {
  return [&list](const std::string& value) { list.push_back(value); };
}
/// Hands on each piece between commas.
ValueHandler forEachItem(ValueHandler handler);
inline ValueHandler appendEachTo(std::vector<std::string>& list) { return forEachItem(appendTo(list)); }

/// The two sides of the first "=". `form` is for the error, as in "NAME=VALUE".
std::pair<std::string, std::string> splitAssignment(const std::string& text, std::string_view form);

struct Option {
  std::string names;     ///< "--kernel" or "-o,--output"; without a dash, a positional argument.
  std::string valueName; ///< Empty for a flag or a positional argument.
  std::string help;
  ValueHandler handler;
  bool isRequired = false;
  bool isRepeatable = false;
  std::string defaultVariable;

  Option& required();
  Option& repeatable();
  /// Takes the value from this environment variable when the command line has none.
  Option& defaultFrom(std::string variable);

  bool isPositional() const { return !names.starts_with('-'); }
  bool isFlag() const { return !isPositional() && valueName.empty(); }
};

class Options {
public:
  Option& flag(std::string names, std::string help, bool& variable);
  Option& value(std::string names, std::string valueName, std::string help, ValueHandler handler);
  /// A value that must be one of `choices`.
  Option& choice(std::string names, std::vector<std::string> choices, std::string help, ValueHandler handler);
  Option& positional(std::string name, std::string help, ValueHandler handler);
  /// Everything after "--", untouched. A subcommand that does not declare this accepts no "--".
  void trailing(std::string name, std::string help, std::vector<std::string>& list);

  const std::deque<Option>& declared() const { return declared_; }
  const std::optional<Option>& declaredTrailing() const { return trailing_; }

private:
  std::deque<Option> declared_;
  std::optional<Option> trailing_;
};

} // namespace drywave::cli
