// What kernels did, instruction by instruction. These are counts; none of them predicts a time on a GPU.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace drywave::profile {

/// Global memory is fetched in aligned pieces of this size.
inline constexpr unsigned segmentBytes = 64;

struct Counts {
  uint64_t executions = 0; ///< By a wave.
  uint64_t threads = 0;    ///< The lanes of EXEC, summed over the executions.
  uint64_t vectorLanes = 0, activeVectorLanes = 0;
  uint64_t segments = 0, usefulBytes = 0; ///< Of vector accesses to global memory.
  uint64_t ldsPasses = 0, ldsConflicts = 0;

  Counts& operator+=(const Counts& other);
};

struct Line {
  std::string file; ///< Empty when it is not known.
  unsigned number = 0;

  auto operator<=>(const Line&) const = default;
};

struct Instruction {
  std::string text, unit;
  Line line; ///< The innermost that is not in a library's header.
  Counts counts;
};

struct Kernel {
  std::string name, target; ///< The name is mangled.
  std::string code;         ///< The hash of its code object.
  uint64_t launches = 0, waves = 0;
  std::map<uint64_t, Instruction> instructions; ///< By address, with those of the functions that it called.

  Counts total() const;
  std::map<std::string, Counts> byUnit() const;
  std::map<Line, Counts> byLine() const;
};

struct Profile {
  std::vector<Kernel> kernels;
  /// For each line that has code, how many threads ran it. It includes kernels that were never launched.
  std::map<Line, uint64_t> coverage;

  /// Adds the counts of another process, and puts the kernels that did most first.
  void add(const Profile& other);

  std::string json() const;
  static Profile fromJson(std::string_view text);
};

} // namespace drywave::profile
