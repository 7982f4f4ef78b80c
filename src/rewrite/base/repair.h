#pragma once

#include "rewrite/base/listing.h"

namespace drywave::rewrite {

/// A function in its new place.
struct Placed {
  Function* function = nullptr;
  Listing::Label start = 0; ///< Of its symbol.
  Listing::Label entry = 0, end = 0;
};

/// Adds counter waits and wait states until the checkers of `drywave check --static` miss none, and returns the code.
Bytes repair(Listing& listing, std::span<const Placed> functions, const target::Target& target);

} // namespace drywave::rewrite
