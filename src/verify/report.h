// What a verification found, and the forms in which it is shown.
#pragma once

#include "support/bytes.h"
#include "workflow/validation.h"

namespace drywave::verify {

using workflow::Strings;
using workflow::Verdict;

/// From the best to the worst.
enum class Result : uint8_t {
  Skipped,
  Passed,
  NotRun,    ///< No shard has a result for it.
  Unchecked, ///< It ran, but nothing shows that it is right.
  Unsupported,
  Failed,
  Faulted,
};

/// "skipped", "passed", "not-run", "unchecked", "unsupported", "failed" or "faulted".
std::string_view nameOf(Result result);

/// An output that breaks its gate.
struct Mismatch {
  std::string output;
  std::string reference; ///< A file or a candidate. Empty for a gate that needs none.
  std::string gate;
  std::string type;

  // The first element that is wrong, in the first frame that has one.
  unsigned frame = 0;
  uint64_t element = 0;
  std::string position, expected, actual;
  uint64_t count = 0, elements = 0; ///< In that frame: the wrong ones, and all that were looked at.

  // Over all frames.
  unsigned frames = 1, framesWrong = 0;
  std::optional<double> worstError, worstPsnr;
  uint64_t worstSteps = 0;
  unsigned worstFrame = 0;

  Bytes picture; ///< A PNG file of the first wrong frame, if the output has the shape of an image.
  std::string picturePath;

  std::string headline() const;
  /// Each has a name and a text, as in "expected" and "1.5 (0x3fc00000)".
  std::vector<std::pair<std::string, std::string>> facts() const;
  /// The headline and the facts, with no newline at the end.
  std::string text() const;
};

struct CaseReport {
  std::string name;
  Result result = Result::Passed;
  Strings problems; ///< Why it did not pass, apart from the mismatches.
  std::vector<Mismatch> mismatches;
  Strings evidence;
  Strings notes;
  std::optional<double> seconds;
  bool isReused = false;

  void add(Result worse, std::string problem);
  /// The problems and the mismatches.
  Strings messages() const;
};

struct CandidateReport {
  std::string name, folder, target;
  std::vector<std::pair<std::string, std::string>> variant;
  bool isControl = false;
  workflow::Method method;

  Result result = Result::Skipped; ///< The worst of its cases and its problems.
  Verdict verdict = Verdict::Pending;
  bool isRecorded = false; ///< Whether this verification wrote the verdict.
  Strings problems;        ///< Those that are no one case's.
  Strings notes;
  std::vector<CaseReport> cases;

  void add(Result worse, std::string problem);
  /// As in "lds-bounded", or "default" when the recipe has no axes.
  std::string variantName() const;
  /// The word for a table: "passed", "failed", "pending" or "skipped".
  std::string_view status() const;
};

struct Report {
  static constexpr unsigned formatVersion = 1;

  std::vector<CandidateReport> candidates; ///< None for a shard.
  Strings warnings;
  size_t runs = 0, reused = 0;

  /// Skipped when no candidate was judged.
  Result worst() const;

  /// Targets by variants. Two builds of one target and variant take two rows.
  struct Table {
    struct Row {
      std::string target;
      std::vector<const CandidateReport*> cells; ///< Null where there is no candidate.
    };
    Strings variants;
    std::vector<Row> rows;
  };
  Table table() const;
  /// As in "27 passed, 1 failed".
  std::string summary() const;
  /// One sentence on how the results were obtained.
  std::string provenance() const;

  std::string text() const;
  std::string json() const;
  std::string junit() const;
  std::string html() const;
};

} // namespace drywave::verify
