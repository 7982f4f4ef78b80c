#include "isa/disassembler.h"

#include "isa/machine_code.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace drywave::isa {
namespace {

/// The printer's only harmless comment is the true name of a high VGPR.
bool hasComplaint(llvm::StringRef text) {
  for (size_t at = text.find("/*"); at != llvm::StringRef::npos; at = text.find("/*", at + 2))
    if (!text.substr(at).starts_with("/*v"))
      return true;
  return false;
}

} // namespace

struct Disassembler::State {
  MachineCode code;
  const llvm::Triple& triple = code.subtarget.getTargetTriple();
  llvm::MCContext context{triple, &code.syntax, &code.registers, &code.subtarget};
  std::unique_ptr<llvm::MCDisassembler> decoder{code.backEnd.createMCDisassembler(code.subtarget, context)};
  std::unique_ptr<llvm::MCInstrAnalysis> analysis{code.backEnd.createMCInstrAnalysis(&code.instructions)};
  std::unique_ptr<llvm::MCInstPrinter> printer{
      code.backEnd.createMCInstPrinter(triple, 0, code.syntax, code.instructions, code.registers)};
  uint8_t vgprMsbs = 0;

  /// The size in bytes, or zero for invalid words.
  uint64_t decode(const Words& words, llvm::MCInst& instruction) const {
    llvm::SmallString<64> complaints;
    llvm::raw_svector_ostream complaintStream(complaints);
    uint64_t size = 0;
    const llvm::ArrayRef bytes(reinterpret_cast<const uint8_t*>(words.data()), sizeof(words));
    const auto status = decoder->getInstruction(instruction, size, bytes, 0, complaintStream);
    return status == llvm::MCDisassembler::Success && complaints.empty() ? size : 0;
  }
};

Disassembler::Disassembler(const target::Target& target, unsigned waveSize)
    : state_(new State{MachineCode::of(target, waveSize)}) {
  state_->printer->setMCInstrAnalysis(state_->analysis.get());
}

Disassembler::~Disassembler() = default;

std::optional<Disassembly> Disassembler::disassemble(const Words& words) {
  llvm::MCInst instruction;
  const uint64_t size = state_->decode(words, instruction);
  if (size == 0)
    return std::nullopt;

  llvm::SmallString<256> text;
  llvm::raw_svector_ostream textStream(text);
  state_->printer->printInst(&instruction, 0, "", state_->code.subtarget, textStream);
  if (hasComplaint(text))
    return std::nullopt;
  return Disassembly{static_cast<uint8_t>(size), text.str().trim().str()};
}

void Disassembler::setVgprMsbs(uint8_t vgprMsbs) {
  if (vgprMsbs == state_->vgprMsbs)
    return;
  // LLVM knows which operand each pair of bits belongs to, and learns the bits by seeing the instruction go by.
  constexpr uint32_t setVgprMsb = 0xbf860000;
  llvm::MCInst instruction;
  if (state_->decode({setVgprMsb | vgprMsbs}, instruction) != 0)
    state_->analysis->updateState(instruction, 0);
  state_->vgprMsbs = vgprMsbs;
}

} // namespace drywave::isa
