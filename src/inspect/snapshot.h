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
  /// The keys of build-info.json, with their values as JSON. A value that holds objects is left empty.
  std::map<std::string, std::string> settings;

  /// `path` is a file, or a candidate: a folder of NAME.hsaco files.
  static Snapshot take(const std::string& path, Sieve& sieve);
};

} // namespace drywave::inspect
