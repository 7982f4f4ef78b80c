#include "target/errata.h"

namespace drywave::target {

bool misforwardsTranscendentals(const Target& target) {
  return target.generation == Generation::Gfx11 && !target.name.starts_with("gfx115");
}

} // namespace drywave::target
