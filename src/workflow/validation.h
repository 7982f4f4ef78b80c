// The record of a candidate's verification, and what that record is still worth. docs/formats.md describes the file.
#pragma once

#include "workflow/candidate.h"

namespace drywave::workflow {

enum class Verdict : uint8_t { Pending, Passed, Failed };

/// "pending", "passed" or "failed".
std::string_view nameOf(Verdict verdict);

/// How a verdict was obtained.
struct Method {
  std::string engine;   ///< "auto", "interp", "jit" or "hip".
  std::string numerics; ///< The emulator's: "fast" or "exact".
  std::string drywaveVersion;
  bool hardware = false; ///< Whether a real GPU ran the code.
  bool checked = false;  ///< Whether the tools of `check` watched every launch.
  /// What answered, with the engine "hip".
  std::string runtime, runtimeVersion, device;
};

/// It holds no time of day and no absolute path, so equal verifications give equal bytes.
struct Validation {
  static constexpr unsigned formatVersion = 1;
  static constexpr std::string_view fileName = "validation.json";

  struct Case {
    std::string name, result;
    Strings evidence;              ///< What each output was compared with, and how.
    std::optional<double> seconds; ///< Only with the engine "hip".
  };
  /// Another candidate, whose results the verdict rests on.
  struct Peer {
    std::string label;
    std::vector<HashedFile> code;
  };

  Verdict verdict = Verdict::Pending;
  Strings reasons; ///< Why it did not pass.
  Strings notes;   ///< What weakens a pass.
  Method method;
  std::vector<Case> cases;

  // What the verdict is bound to.
  std::string label;            ///< The candidate's target and variant.
  std::vector<HashedFile> code; ///< Its code objects and sidecars.
  std::string recipe;           ///< Relative to the candidate.
  Variables variables;
  std::string casesHash;
  std::vector<HashedFile> data; ///< Named as the recipe names them.
  std::vector<Peer> peers;

  std::string json() const;
  static Validation parse(const std::string& text);
};

/// Of a recipe's [[case]] and [verify] tables, with their variables filled in. Layout and comments do not count.
std::string hashOfCases(const Node& recipeRoot);

/// Stores the record and sets `validation` in build-info.json, in one step as far as any reader can tell.
void recordValidation(const BuiltCandidate& candidate, const Validation& validation);

struct Standing {
  enum class State : uint8_t { Pending, Passed, Failed, Changed };

  State state = State::Pending;
  /// Why it is not Passed. If it is, this is empty, or says that the recipe is not here to be compared.
  std::string reason;
  std::optional<Validation> record;
  /// The record's bytes. Use these and not the file, which a killed `verify` may have left under another name.
  std::string recordText;
};

/// "pending", "passed", "failed" or "changed".
std::string_view nameOf(Standing::State state);

/// Hashes the code, the cases and their data again. A `validation` of "passed" with no record behind it is Pending.
/// `recipe` stands in for the one that the record names.
Standing standingOf(const BuiltCandidate& candidate, const std::string& recipe = {});

/// Why the record does not speak of this code, or of the cases and data as they are now. Empty when it does, and
/// no value when the code is the same but there is no recipe to look at.
std::optional<std::string> changeSince(const Validation& record, const BuiltCandidate& candidate,
                                       const std::string& recipe = {});

} // namespace drywave::workflow
