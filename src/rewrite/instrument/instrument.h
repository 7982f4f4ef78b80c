// Puts probes into a finished code object.
#pragma once

#include "object/code_object.h"

namespace drywave::rewrite {

struct InstrumentOptions {
  /// `nop`, `count` or `memtrace`; or with `probeCode` the name of a function there.
  std::string probe;
  const object::CodeObject* probeCode = nullptr;
  /// What the results call that function.
  std::string title = "function";
  /// Each is `entry`, `exit`, `block`, `memory`, `all`, or a mnemonic with the shell's wildcards.
  std::vector<std::string> places;
  /// Only these, with all that they may call. Empty for every kernel.
  std::vector<std::string> kernels;
  uint32_t records = 1 << 16; ///< For how many accesses `memtrace` has room.
  unsigned wordBytes = 0;     ///< As `ProbeDescription` has it.
};

inline constexpr uint32_t maxRecords = 1 << 26;

bool isBuiltInProbe(std::string_view name);

/// The result computes what the original does. What cannot be done safely is unsupported.
Bytes instrument(const object::CodeObject& code, const InstrumentOptions& options);

} // namespace drywave::rewrite
