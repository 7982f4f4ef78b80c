// Whether code loads on a GPU, and whether drywave can run it.
#pragma once

#include "inspect/item.h"
#include "lift/survey.h"

namespace drywave::inspect {

/// Why no entry of the bundle suits the device.
std::string whyNoneSuits(const object::Bundle& bundle, const target::TargetId& device);

/// Why a runtime would refuse the item even on its own target. Empty when it would not.
std::string whyNotLoadable(const Item& item);

struct Refusal {
  std::string subject; ///< A mnemonic, or else "undecodable", "load", "lds" or "scratch".
  std::string reason;  ///< For the first case of its subject.
};

/// Finds what would stop an item's kernels, without running them.
class Examiner {
public:
  /// The item has code.
  Examiner(const Item& item, lift::Surveyor& surveyor);

  /// One for each subject. A kernel that makes calls answers for every function that it might reach.
  std::vector<Refusal> refusalsOf(const object::Function& kernel);

private:
  /// Returns whether the function makes calls.
  bool examine(const object::Function& function, std::vector<Refusal>& refusals);
  const std::vector<Refusal>& refusalsOfCallees();

  const Item& item_;
  const target::Target& target_;
  lift::Surveyor& surveyor_;
  std::string loadProblem_;
  std::optional<std::vector<Refusal>> calleeRefusals_;
};

} // namespace drywave::inspect
