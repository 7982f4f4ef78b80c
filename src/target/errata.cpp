#include "target/errata.h"

namespace drywave::target {

bool misforwardsTranscendentals(const Target& target) {
  return target.generation == Generation::Gfx11 && !isRdna35(target);
}

bool isRdna35(const Target& target) { return target.name.starts_with("gfx115"); }

bool needsSixteenInitialSgprs(const Target& target) {
  return target.name == "gfx1100" || target.name == "gfx1102" || target.name == "gfx11-generic";
}

} // namespace drywave::target
