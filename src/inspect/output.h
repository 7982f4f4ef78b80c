#pragma once

#include "support/words.h"

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace drywave::inspect {

/// Standard output, written in large pieces. An error that ends a short report leaves none of it behind.
class Output {
public:
  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...));
  }
  void write(std::string_view text);
  /// Throws when the text cannot be written.
  void flush();

private:
  std::string pending_;
};

} // namespace drywave::inspect
