// LLVM's description of the AMDGPU targets, which the disassembler and the assembler share.
#pragma once

#include "target/target.h"

namespace llvm {
class MCAsmInfo;
class MCInstrInfo;
class MCRegisterInfo;
class MCSubtargetInfo;
class Target;
} // namespace llvm

namespace drywave::isa {

/// Made on first use and never freed, since threads may still decode while the process exits.
struct MachineCode {
  const llvm::Target& backEnd;
  const llvm::MCRegisterInfo& registers;
  const llvm::MCAsmInfo& syntax;
  const llvm::MCInstrInfo& instructions;
  const llvm::MCSubtargetInfo& subtarget;

  /// A wave size that the target lacks is invalid input.
  static MachineCode of(const target::Target& target, unsigned waveSize);
};

} // namespace drywave::isa
