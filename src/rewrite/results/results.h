// What an instrumented code object says about its probes, and what they have found after a run.
#pragma once

#include "object/code_object.h"

namespace drywave::rewrite {

/// The variable that describes the probes, as JSON.
inline constexpr std::string_view descriptionVariable = "drywave_probe_sites";
/// The one that the built-in probes write to.
inline constexpr std::string_view resultsVariable = "drywave_probe_results";

/// `count` keeps one for each site.
struct SiteCounts {
  uint64_t waves = 0, lanes = 0;
};

/// `memtrace` keeps these in the order in which they come, after a first one whose `address` counts them all.
struct AccessRecord {
  uint64_t address = 0;
  uint32_t site = 0, lane = 0;
};

struct ProbeDescription {
  struct Site {
    uint64_t address = 0; ///< In the original.
    std::string function, instruction;
    std::string file; ///< Empty without line tables.
    unsigned line = 0;
  };

  std::string probe; ///< The name of the built-in probe or of the function.
  bool isBuiltIn = true;
  std::vector<Site> sites;
  std::vector<std::string> variables; ///< Of a function.
  unsigned wordBytes = 0;             ///< In which they are shown. Zero for 8 in a variable of that size, and else 4.

  std::string json() const;
  static ProbeDescription fromJson(std::string_view text);
};

struct ProbeResults {
  struct Variable {
    std::string name;
    std::vector<uint64_t> words;
  };

  ProbeDescription description;
  std::vector<SiteCounts> counts;
  uint64_t accesses = 0; ///< With those that found no room among the records.
  std::vector<AccessRecord> records;
  std::vector<Variable> variables;

  static bool areIn(const object::CodeObject& code) { return code.findSymbol(descriptionVariable) != nullptr; }
  /// `code` is instrumented, and loaded in this process at `imageAddress`.
  static ProbeResults read(const object::CodeObject& code, uint64_t imageAddress);

  /// For a terminal, with only the start of long lists.
  std::string text() const;
  std::string json() const;
};

} // namespace drywave::rewrite
