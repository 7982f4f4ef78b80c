#pragma once

#include <string>
#include <unordered_set>

namespace drywave::ptx {

/// Gives PTX's names C++ identifiers that are close to them, and clash with nothing.
class HipNames {
public:
  /// Names of an inner scope do not hide those of the `outer` one.
  explicit HipNames(const HipNames* outer = nullptr) : outer_(outer) {}

  /// A new identifier each time: "%r1" gives "r1", and "_Z4blurPf" gives "blur".
  std::string add(std::string_view name);

private:
  bool isTaken(const std::string& identifier) const;

  const HipNames* outer_;
  std::unordered_set<std::string> taken_;
  unsigned clashes_ = 0;
};

} // namespace drywave::ptx
