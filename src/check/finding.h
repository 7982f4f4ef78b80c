// What a tool has found, in the user's terms.
#pragma once

#include "check/tools.h"
#include "device/memory.h"
#include "object/code_object.h"

namespace drywave::check {

/// An instruction that has a part in a finding, and who ran it.
struct Site {
  /// Its part, in a word or two, as in "write", "earlier read" or "waits". The only site of a finding needs none.
  std::string role;
  uint64_t address = 0; ///< In the image.
  std::string instruction;
  /// The instruction's line, then the lines from which it was inlined. Empty without line tables.
  std::vector<object::SourceLine> source;
  std::optional<Dim3> block;
  std::optional<unsigned> wave;
  std::optional<Dim3> thread; ///< When one lane is to blame.

  /// With the instruction and its source looked up.
  static Site at(const object::CodeObject& code, const object::Kernel& kernel, uint64_t address, std::string role = {});

  /// The innermost of `source` that is not in a library's header. Null without line tables.
  const object::SourceLine* userLine() const;
};

struct Finding {
  Tool tool = Tool::Memory;
  std::string kind; ///< As in "out-of-bounds". Suppressions and SARIF's rules name it, so it never changes.
  /// The code alone does not say whether this is a bug, so it does not fail the run.
  bool possible = false;
  std::string summary; ///< One line.
  std::string kernel;  ///< Mangled. Empty when no kernel is to blame, as for a leak.
  std::string target;  ///< Of the kernel's code.
  /// The first is where the finding is reported. A race has both sides, and a deadlock each place where waves wait.
  std::vector<Site> sites;

  std::optional<uint64_t> address; ///< Of the data.
  std::optional<device::Allocation> allocation;
  /// The host's calls that made and freed the allocation, the innermost first. The collector fills them in.
  std::vector<object::SourceLine> allocatedAt, freedAt;

  std::string hint;   ///< A likely cause or cure.
  uint64_t count = 1; ///< How often it happened.

  /// As in "race/lds-write-write".
  std::string rule() const;
  /// The line at which it is reported: that of its first site, or else of its allocation. Null when none is known.
  const object::SourceLine* line() const;
  /// Equal for repeats: findings of one kind at the same source lines, or without lines at the same instructions of
  /// one kernel. It is 16 hexadecimal digits, and the same in every run.
  std::string fingerprint() const;

  /// The report for people, in several lines with no newline at the end.
  std::string text() const;
  /// The same facts as a JSON object, on one line.
  std::string json() const;
  static Finding fromJson(std::string_view text);
};

} // namespace drywave::check
