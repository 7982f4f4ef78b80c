#include "ir/passes.h"

#include <cstdio>
#include <cstdlib>

namespace drywave::ir {
namespace {

void show(const Region& region, std::string_view stage) {
  if (!isPrinted(stage))
    return;
  fmt::print(stderr, "; {}\n{}", stage, print(region));
  verify(region);
}

} // namespace

bool isPrinted(std::string_view stage) {
  static const char* const wanted = std::getenv("DRYWAVE_PRINT_IR");
  return wanted != nullptr && (wanted == stage || wanted == std::string_view("all"));
}

Region optimise(Region region) {
  return runPasses(std::move(region), {{"promote", promoteRegisters},
                                       {"simplify", simplify},
                                       {"hidden-lanes", dropHiddenLanes},
                                       {"simplify", simplify},
                                       {"floats", expandFloats},
                                       {"nans", canonicaliseNans},
                                       {"addresses", splitAddresses}});
}

Region runPasses(Region region, std::initializer_list<Pass> passes) {
  show(region, "lifted");
  for (const Pass& pass : passes) {
    region = pass.run(std::move(region));
    show(region, pass.name);
  }
  verify(region); // A fault in a pass must never become a wrong result.
  return region;
}

} // namespace drywave::ir
