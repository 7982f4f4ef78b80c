// What one `--arg` says, before any file is read or any kernel is known.
#pragma once

#include "device/arguments.h"
#include "support/npy.h"

namespace drywave::cli {

/// A Buffer without input has `bytes`.
struct ArgumentSpec : device::Argument {
  static ArgumentSpec parse(const std::string& text);

  std::string input, output; ///< The files of a Buffer.
  std::optional<npy::Layout> layout;
};

} // namespace drywave::cli
