#pragma once

#include "support/error.h"

namespace drywave::harness {

/// The message of the `Error` that `action` throws, or "no error".
template <typename Action>
std::string errorFrom(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

} // namespace drywave::harness
