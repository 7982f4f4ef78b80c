#pragma once

#include "object/code_object.h"
#include "profile/profile.h"

namespace drywave::profile {

/// The source lines of all of a code object's instructions. It outlasts the code object.
class CodeLines {
public:
  explicit CodeLines(const object::CodeObject& code);

  const std::string& hash() const { return hash_; }
  Line lineToBlame(uint64_t address) const;

  /// Adds each line that has code, with the most threads that ran any one of its instructions.
  void addCoverage(const std::map<uint64_t, uint64_t>& threadsByAddress, std::map<Line, uint64_t>& coverage) const;

private:
  struct Entry {
    Line toBlame;
    std::vector<Line> covered; ///< Its own and those from which it was inlined, less libraries' headers.
  };

  std::string hash_;
  std::map<uint64_t, Entry> entries_;
};

} // namespace drywave::profile
