#include "engine/lane/prepare.h"

#include "engine/lane/fences.h"
#include "engine/lane/indexing.h"
#include "engine/lane/scratch.h"
#include "ir/passes.h"

namespace drywave::engine::lane {

ir::Region prepare(ir::Region region, const Preparation& preparation) {
  auto floats = [&](ir::Region given) { return expandFloatsExcept(std::move(given), preparation.isNative); };
  return runPasses(std::move(region), {{"fences", placeFences},
                                       {"indexing", expandIndexing},
                                       {"promote", ir::promoteRegisters},
                                       {"simplify", ir::simplify},
                                       {"scratch", separateScratch},
                                       {"hidden-lanes", ir::dropHiddenLanes},
                                       {"simplify", ir::simplify},
                                       {"matrices", preparation.matrices},
                                       {"floats", floats},
                                       {"nans", ir::canonicaliseNans},
                                       {"addresses", ir::splitAddresses}});
}

} // namespace drywave::engine::lane
