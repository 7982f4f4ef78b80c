// What `diff` keeps of one side: a few numbers and hashes for each kernel.
#pragma once

#include "inspect/figures.h"

#include <map>

namespace drywave::inspect {

struct Snapshot {
  struct Function {
    std::string module; ///< In a candidate, the code object's name without its extension.
    std::string target, name;
    bool isKernel = false;
    Figures figures;
    std::string codeHash;  ///< Of its instructions and of the modes in which they start.
    std::string arguments; ///< Their kinds and places.
  };

  bool isCandidate = false;
  std::vector<Function> functions;
  std::map<std::string, std::string> settings; ///< The plain values and lists of build-info.json, as JSON.

  /// `path` is a file, or a candidate: a folder of NAME.hsaco files.
  static Snapshot take(const std::string& path, Sieve& sieve);
};

} // namespace drywave::inspect
