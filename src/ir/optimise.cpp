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
  show(region, "lifted");
  for (const Pass& pass : passes) {
    region = pass.run(std::move(region));
    show(region, pass.name);
  }
  verify(region); // A fault in a pass must never become a wrong result.
  return region;
}

} // namespace drywave::ir
