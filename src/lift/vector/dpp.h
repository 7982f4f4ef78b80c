#pragma once

#include "lift/lifter.h"

namespace drywave::lift {

/// The data-parallel primitives: an instruction's first source comes from another lane, and some lanes may sit out.
class Dpp {
public:
  /// Empty for an instruction without a DPP control.
  static std::optional<Dpp> of(Lifter& lifter);

  /// What each lane sees of the first source.
  U32 fetch(U32 source) const;
  /// The lanes that write a result.
  Mask lanes() const { return lanes_; }

private:
  U32 from_;
  Bool exists_;   ///< Whether the lane `from_` is in range.
  Bool readable_; ///< Whether other lanes may read this one.
  Mask lanes_;
  bool readsZero_ = false; ///< A lane without a source reads zero and stays in.
};

} // namespace drywave::lift
