// `drywave diff`: pairs the kernels of two builds, and says what became of each.
#pragma once

#include "inspect/snapshot.h"

namespace drywave::inspect {

struct Difference {
  std::optional<Snapshot::Function> before, after; ///< One is empty for a kernel that was added or removed.
  std::vector<std::string_view> failedGates;

  const Snapshot::Function& either() const { return after ? *after : *before; }
  bool isPair() const { return before && after; }
  /// These three are for pairs.
  bool codeChanged() const { return before->codeHash != after->codeHash; }
  bool argumentsChanged() const { return before->arguments != after->arguments; }
  std::vector<Figure> changedFigures() const;

  /// "added", "removed", "changed" or "same".
  std::string_view status() const;
};

struct Comparison {
  struct Setting {
    std::string key;
    std::optional<std::string> before, after;
  };

  std::vector<Difference> functions; ///< Kernels and the functions that they call, changed or not.
  std::vector<Setting> settings;     ///< Those that differ.

  size_t kernelsThatAre(std::string_view status) const;
  size_t failures() const;
};

/// What `--fail-on` accepts.
std::vector<std::string> gateNames();

Comparison compare(const Snapshot& before, const Snapshot& after, std::span<const std::string> gates);

void printText(const Comparison& comparison);
void printJson(const Comparison& comparison);

} // namespace drywave::inspect
