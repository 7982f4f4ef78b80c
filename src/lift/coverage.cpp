#include "lift/coverage.h"

#include "isa/catalog.h"
#include "lift/table.h"

namespace drywave::lift {
namespace {

Machine widestMachine(const target::Target& target, unsigned waveSize) {
  const target::Target& hardware = target.hardware();
  const bool accumulators = hardware.has(target::Feature::AccVgprs);
  return {&hardware,
          {.waveSize = waveSize,
           .sgprs = hardware.resources.maxSgprs,
           .vgprs = accumulators ? 256 : hardware.resources.maxVgprs,
           .accVgprs = accumulators ? 256U : 0}};
}

} // namespace

std::optional<Error> refusalOf(const isa::Instruction& instruction, const target::Target& target, unsigned waveSize) {
  // As compilers set it: round to nearest, keep denormals, DX10_CLAMP and IEEE.
  constexpr State usualState{.mode = 0x3f0};
  const Machine machine = widestMachine(target, waveSize);
  ir::Region region{.waveSize = waveSize, .blocks = {{}}};
  ir::Builder builder(region);
  try {
    Lifter(builder, machine, usualState).lift(instruction);
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

Coverage coverageOf(const target::Target& target) {
  Coverage coverage;
  for (const auto& [mnemonic, purpose, sample] : isa::catalogOf(target)) {
    if (purpose == isa::Purpose::Graphics)
      coverage.graphics.push_back(mnemonic);
    else if (purpose == isa::Purpose::RayTracing)
      coverage.rayTracing.push_back(mnemonic);
    else if (const std::optional<Error> refusal = refusalOf(sample, target, target.defaultWaveSize()))
      coverage.unsupported.push_back({mnemonic, refusal->what()});
    else if (Table::instance().find(mnemonic)->fidelity == Fidelity::Exact)
      coverage.exact.push_back(mnemonic);
    else
      coverage.approximate.push_back(mnemonic);
  }
  return coverage;
}

} // namespace drywave::lift
