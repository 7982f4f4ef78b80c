#include "isa/machine_code.h"

#include "support/error.h"

#include <llvm-c/Target.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <map>
#include <mutex>

namespace drywave::isa {
namespace {

const llvm::Target& registerBackEnd(const llvm::Triple& triple) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  LLVMInitializeAMDGPUAsmParser();
  std::string error;
  const llvm::Target* backEnd = llvm::TargetRegistry::lookupTarget(triple, error);
  if (backEnd == nullptr)
    throw unsupported("this LLVM has no AMDGPU back end: {}", error);
  return *backEnd;
}

struct Tables {
  llvm::Triple triple{"amdgcn-amd-amdhsa"};
  llvm::MCTargetOptions options;
  const llvm::Target& backEnd = registerBackEnd(triple);
  const llvm::MCRegisterInfo* registers = backEnd.createMCRegInfo(triple);
  const llvm::MCAsmInfo* syntax = backEnd.createMCAsmInfo(*registers, triple, options);
  const llvm::MCInstrInfo* instructions = backEnd.createMCInstrInfo();

  std::mutex mutex;
  std::map<std::pair<std::string_view, unsigned>, const llvm::MCSubtargetInfo*> subtargets;
};

std::string featuresOf(const target::Target& target, unsigned waveSize) {
  // Without real-true16, LLVM prints v0.h as v0.
  return fmt::format("+wavefrontsize{}{}", waveSize, target.has(target::Feature::True16) ? ",+real-true16" : "");
}

} // namespace

MachineCode MachineCode::of(const target::Target& target, unsigned waveSize) {
  if (!target.hasWaveSize(waveSize))
    throw invalidInput("{} has no waves of {} lanes", target.name, waveSize);

  static Tables& tables = *new Tables;
  const std::scoped_lock lock(tables.mutex);
  const llvm::MCSubtargetInfo*& subtarget = tables.subtargets[{target.name, waveSize}];
  if (subtarget == nullptr)
    subtarget = tables.backEnd.createMCSubtargetInfo(tables.triple, target.name, featuresOf(target, waveSize));
  return {tables.backEnd, *tables.registers, *tables.syntax, *tables.instructions, *subtarget};
}

} // namespace drywave::isa
