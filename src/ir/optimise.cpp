#include "ir/passes.h"

#include <cstdio>
#include <cstdlib>

namespace drywave::ir {
namespace {

struct Pass {
  std::string_view name;
  Region (*run)(Region);
};

constexpr std::array passes = {
    Pass{"promote", promoteRegisters}, Pass{"simplify", simplify},   Pass{"hidden-lanes", dropHiddenLanes},
    Pass{"simplify", simplify},        Pass{"floats", expandFloats}, Pass{"nans", canonicaliseNans},
    Pass{"addresses", splitAddresses},
};

/// DRYWAVE_PRINT_IR names the stage after which the IR is checked and shown: "lifted", a pass, or "all".
void show(const Region& region, std::string_view stage) {
  static const char* const wanted = std::getenv("DRYWAVE_PRINT_IR");
  if (wanted == nullptr || (wanted != stage && wanted != std::string_view("all")))
    return;
  fmt::print(stderr, "; {}\n{}", stage, print(region));
  verify(region);
}

} // namespace

Region optimise(Region region) {
  show(region, "lifted");
  for (const Pass& pass : passes) {
    region = pass.run(std::move(region));
    show(region, pass.name);
  }
  return region;
}

} // namespace drywave::ir
