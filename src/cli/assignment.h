#pragma once

#include "support/error.h"

namespace drywave::cli {

/// The two sides of the first "=". `form` is for the error, as in "NAME=VALUE".
inline std::pair<std::string, std::string> splitAssignment(const std::string& text, std::string_view form) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw invalidInput("'{}' is not {}", text, form);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

} // namespace drywave::cli
