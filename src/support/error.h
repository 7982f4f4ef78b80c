#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace drywave {

enum class ErrorKind : uint8_t {
  InvalidInput, ///< The user's file, argument or call is wrong.
  Unsupported,  ///< The input is valid, but drywave does not implement it.
  KernelFault,  ///< A kernel did what hardware would not allow, or never ended.
};

/// The one exception that drywave's libraries throw. Each front turns it into its own kind of status.
class Error : public std::runtime_error {
public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const { return kind_; }

  /// The same error with "context: " before its message.
  Error within(std::string_view context) const;

private:
  ErrorKind kind_;
};

template <typename... Args>
Error invalidInput(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::InvalidInput, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Error unsupported(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::Unsupported, fmt::format(format, std::forward<Args>(args)...)};
}

} // namespace drywave
