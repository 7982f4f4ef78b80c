#pragma once

#include "rewrite/base/parts.h"
#include "rewrite/base/repair.h"

namespace drywave::rewrite {

/// Turns a rewriter's sites and patches into the new code object.
class Emitter {
public:
  explicit Emitter(Rewriter& rewriter);

  Bytes run();

private:
  class FunctionEmitter;
  using Lines = std::vector<Patch::Line>;

  void redirectAddresses(Function& function);
  void finishPatches(Function& function);
  void growScratch(Group& group);
  object::Kernel describe(const Placed& placed) const;
  ElfEditor::Moves moves() const;

  Rewriter& rewriter_;
  Rewriter::Parts& parts_;
  Listing listing_;
  std::vector<Placed> placed_;
  std::map<uint64_t, Listing::Label> callees_; ///< By their old addresses,
  std::map<uint64_t, Listing::Label> named_;   ///< as are the other instructions that have symbols.
  std::unordered_map<const Patch*, Lines> lines_;
};

} // namespace drywave::rewrite
