// A recipe's cases, checked and with their files opened, before any candidate is known. docs/cases.md describes them.
#pragma once

#include "capture/capture.h"
#include "check/suppressions.h"
#include "device/arguments.h"
#include "device/texture.h"
#include "verify/contents.h"
#include "verify/gate.h"
#include "workflow/recipe.h"

namespace drywave::verify {

/// A value for each of some axes.
using Variant = std::map<std::string, std::string>;

/// Which candidates a case or an expectation is for.
struct Condition {
  const Node* targets = nullptr; ///< A list of patterns.
  std::map<std::string, Strings> values;

  bool holdsFor(const target::TargetId& target, const Variant& variant) const;
};

struct Buffer {
  enum class Role : uint8_t {
    In,      ///< Kernels must leave it as it is.
    Out,     ///< Zeroed before each frame, and compared after it.
    InOut,   ///< Kept from frame to frame, and compared after each.
    Scratch, ///< Kept from frame to frame, and never compared.
  };

  const Node* origin = nullptr;
  std::string name; ///< An input may have none.
  Role role = Role::In;
  Layout layout;
  Contents contents;
  std::string variable; ///< The module's variable that it lives in, if any.
  /// Whether a run must find out which of its bytes are written.
  bool isTraced = false;

  bool isOutput() const { return role == Role::Out || role == Role::InOut; }
  /// For messages.
  std::string label() const;
};

/// A buffer as a texture or a surface.
struct View {
  size_t buffer = 0;
  bool isSurface = false;
  device::Image image;
  device::Sampler sampler;
};

/// An argument or a variable's value. The parts of it that only a run can know are zero, and listed as gaps.
struct Value : device::Argument {
  struct Gap {
    enum class Kind : uint8_t { Pointer, Handle, Frame };

    Kind kind = Kind::Pointer;
    uint64_t offset = 0;
    size_t index = 0;                 ///< Of the buffer or the view.
    uint64_t delta = 0;               ///< Into the buffer.
    const NumberType* type = nullptr; ///< Of the frame's number.
  };

  const Node* origin = nullptr;
  uint64_t alignment = 1;
  std::vector<Gap> gaps;
};

struct Step {
  const Node* origin = nullptr;
  std::string kernel, module;
  device::Launch launch; ///< Without module, kernel and arguments.
  std::vector<Value> arguments;
  std::vector<size_t> views; ///< Those that its arguments and the case's globals hold.
};

struct Expectation {
  const Node* origin = nullptr; ///< Null for the one that holds where the recipe gives none.
  size_t buffer = 0;
  Condition condition;
  Layout layout; ///< The output's, as far as it or the expected file says.
  Gate gate;

  /// Expected contents by frame. Without any, the reference is another candidate.
  std::map<unsigned, Blob> files;
  std::string fileName;
  /// How that candidate differs from the one that is judged. With neither, it is the control.
  Variant variant;
  std::optional<target::TargetId> target;
};

struct Case {
  const Node* origin = nullptr;
  std::string name;
  Condition condition;
  std::vector<Buffer> buffers;
  std::vector<View> views;
  std::vector<std::pair<std::string, Value>> globals;
  std::vector<Step> steps;
  /// With a capture there is one step, and the buffers are its allocations.
  std::optional<capture::Capture> capture;

  unsigned frames = 1;
  struct Feedback {
    size_t from = 0, to = 0;
  };
  std::vector<Feedback> feedback;

  std::vector<Expectation> expectations;
  /// For each output, what holds for a candidate that none of `expectations` speaks to.
  std::vector<Expectation> defaults;

  /// Changes with anything that a run depends on, and not with what is expected of it.
  std::string inputHash;

  bool isSampled() const;
};

/// The [verify] table and the [[case]] tables. It refers to its recipe, which must outlive it.
struct Suite {
  bool needsCheck = false;
  bool needsDistinctCode = false;
  bool needsExactNumerics = false;
  double timeoutSeconds = 0;
  check::Suppressions suppressions;
  std::vector<Case> cases;
  std::vector<workflow::HashedFile> data;

  /// Any mistake is an error with file, line and key.
  static Suite read(const workflow::Recipe& recipe, DataFiles& files);
};

} // namespace drywave::verify
