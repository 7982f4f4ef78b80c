// Lifts machine code to wave IR, a region at a time.
#pragma once

#include "ir/region.h"
#include "object/code_object.h"

namespace drywave::lift {

/// How matrix products round.
enum class Numerics : uint8_t { Fast, Exact };

/// What the meaning of a kernel's instructions depends on.
struct Machine {
  const target::Target* target = nullptr; ///< The device's, which is never a generic one.
  object::KernelDescriptor descriptor;
  Numerics numerics = Numerics::Fast;
  bool eccOff = false; ///< The device is sramecc-.

  /// AccVGPRs follow the VGPRs in a wave's vector file.
  unsigned vectorRegisters() const { return descriptor.vgprs + descriptor.accVgprs; }
  /// In a unified file, the VGPRs past the descriptor's count are the first AccVGPRs under another name.
  unsigned nameableVgprs() const {
    return target->has(target::Feature::UnifiedVgprFile) ? std::min(vectorRegisters(), 256U) : descriptor.vgprs;
  }
};

// Neither function refuses an instruction. What cannot be decoded or lifted becomes a node that stops the wave which
// reaches it, with an error that gives the instruction's text and address.

/// The kernel from its first instruction, with its registers set up for workgroups of the shape `block`.
ir::Region liftKernel(const object::CodeObject& code, const Machine& machine, Dim3 block);

/// The code from `address` in the image on, for waves that arrive there with `state` in their State register.
ir::Region liftRegion(const object::CodeObject& code, const Machine& machine, uint64_t address, uint64_t state);

} // namespace drywave::lift
