// The registers and the scratch memory that a group of kernels can spare.
#include "object/occupancy.h"
#include "rewrite/base/rewriter.h"
#include "support/bits.h"

namespace drywave::rewrite {
namespace {

using isa::Registers;
using target::Feature;

/// The most VGPRs, with the AccVGPRs of a unified file, at which the kernel's largest block still fits.
unsigned vgprBudgetOf(const Kernel& kernel) {
  const Rewriter& rewriter = kernel.function().rewriter();
  const target::Target& target = rewriter.destination();
  const object::Kernel& original = kernel.original();
  const target::Resources& resources = target.resources;
  const bool onHalf = target.has(Feature::Wave32) && target.has(Feature::Wave64) &&
                      object::placementOf(rewriter.code(), original) == object::Placement::ComputeUnit;
  const uint64_t threads = original.requiredBlock ? original.requiredBlock->volume() : kernel.maxBlockThreads;
  const uint64_t waves = divideUp(divideUp(std::max<uint64_t>(threads, 1), original.descriptor.waveSize),
                                  resources.simdsPerBlock / (onHalf ? 2 : 1));
  const unsigned rows = resources.vgprsPerSimd / waves / resources.vgprGranule * resources.vgprGranule;
  const unsigned fitting = std::min(rows * target.defaultWaveSize() / original.descriptor.waveSize, resources.maxVgprs);
  return std::max(fitting, original.descriptor.vgprs +
                               (target.has(Feature::UnifiedVgprFile) ? original.descriptor.accVgprs : 0));
}

/// Hand-written kernels name VGPRs past accum_offset, which are the first AccVGPRs under another name.
void claimUnusedAccVgprs(Kernel& kernel) {
  object::KernelDescriptor& descriptor = kernel.descriptor;
  isa::RegisterSet named;
  for (const isa::Step& step : kernel.function().flow().steps())
    for (const isa::Use& use : step.effects.uses)
      named.add(use.registers);
  const unsigned vgprs = std::min(named.extentIn(allVgprs), descriptor.vgprs + descriptor.accVgprs);
  if (vgprs <= descriptor.vgprs)
    return;
  if (named.overlaps(allAccVgprs))
    throw kernel.function().sites().front().refusal("the kernel's VGPRs reach into its AccVGPRs");
  descriptor.vgprs = vgprs;
  descriptor.accVgprs = 0;
}

} // namespace

void Group::survey() {
  const target::Target& target = functions_.front()->rewriter().source();
  bool indexesVgprs = false, indexesSgprs = false;
  for (const Function* function : functions_) {
    for (const isa::Step& step : function->flow().steps()) {
      for (const isa::Use& use : step.effects.uses)
        named_.add(use.registers);
      if (isa::indexesRegisters(step.instruction, target))
        (step.instruction.mnemonic.starts_with("s_movrel") ? indexesSgprs : indexesVgprs) = true;
    }
  }
  for (Kernel* kernel : kernels_) {
    if (target.has(Feature::UnifiedVgprFile))
      claimUnusedAccVgprs(*kernel);
    const object::KernelDescriptor& given = kernel->descriptor;
    if (indexesSgprs)
      named_.add(part(allSgprs, 0, given.sgprs));
    if (indexesVgprs) {
      named_.add(part(allVgprs, 0, given.vgprs));
      named_.add(part(allAccVgprs, 0, given.accVgprs));
    }
  }
}

std::vector<Site*> Group::exits() const {
  std::vector<Site*> exits;
  for (Function* function : functions_)
    for (Site& site : function->sites())
      if (site.instruction().mnemonic.starts_with("s_endpgm"))
        exits.push_back(&site);
  return exits;
}

unsigned Group::accVgprsOf(const Kernel& kernel) const {
  return std::max(std::min(named_.extentIn(allAccVgprs), kernel.descriptor.accVgprs), added_.extentIn(allAccVgprs));
}

unsigned Group::vgprsOf(const Kernel& kernel) const {
  return std::max(kernel.descriptor.vgprs, added_.extentIn(allVgprs));
}

unsigned Group::ceilingOf(isa::Register file) const {
  constexpr unsigned nameable = 256;
  const target::Target& target = functions_.front()->rewriter().destination();
  if (file < isa::Vgpr0)
    return target.resources.maxSgprs;
  unsigned ceiling = file == isa::Vgpr0 || target.has(Feature::AccVgprs) ? nameable : 0;
  for (const Kernel* kernel : kernels_) {
    const unsigned budget = vgprBudgetOf(*kernel);
    const unsigned others = !target.has(Feature::UnifiedVgprFile)
                                ? 0
                                : roundUp(file == isa::Vgpr0 ? accVgprsOf(*kernel) : vgprsOf(*kernel), 4);
    ceiling = std::min(ceiling, budget - std::min(others, budget));
  }
  return ceiling;
}

Registers Group::find(isa::Register file, unsigned count, const isa::RegisterSet& busy) {
  const unsigned alignment = count == 1 ? 1 : count == 2 || file >= isa::Vgpr0 ? 2 : 4, ceiling = ceilingOf(file);
  for (unsigned first = 0; first + count <= ceiling; first += alignment) {
    if (const Registers registers = part({file}, first, count);
        !busy.overlaps(registers) && !reserved_.overlaps(registers)) {
      added_.add(registers);
      return registers;
    }
  }
  return {};
}

Registers Group::reserve(isa::Register file, unsigned count) {
  isa::RegisterSet busy = named_ | added_;
  for (const Kernel* kernel : kernels_)
    busy |= kernel->initialRegisters();
  const Registers registers = find(file, count, busy);
  reserved_.add(registers);
  return registers;
}

uint32_t Group::reserveScratch(uint32_t bytes, const Site& asker) {
  constexpr uint64_t alignment = 16;
  if (scratchAsker_ == nullptr) {
    scratchAsker_ = &asker;
    for (const Kernel* kernel : kernels_)
      scratchEnd_ = std::max<uint32_t>(scratchEnd_, roundUp(kernel->descriptor.scratchBytes, alignment));
  }
  return std::exchange(scratchEnd_, scratchEnd_ + roundUp(bytes, alignment));
}

uint32_t Group::spillArea(uint32_t bytes, const Site& asker) {
  if (!spillOffset_)
    spillOffset_ = reserveScratch(0, asker);
  if (*spillOffset_ + bytes > scratchEnd_)
    reserveScratch(*spillOffset_ + bytes - scratchEnd_, asker);
  return *spillOffset_;
}

} // namespace drywave::rewrite
