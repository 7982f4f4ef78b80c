#pragma once

#include "isa/instruction.h"
#include "target/target.h"

#include <memory>
#include <optional>
#include <string>

namespace drywave::isa {

struct Disassembly {
  uint8_t size = 0;
  std::string text;
};

/// LLVM's disassembler and printer, unguarded: words must pass `isSafeToDisassemble` first.
class Disassembler {
public:
  Disassembler(const target::Target& target, unsigned waveSize);
  ~Disassembler();

  /// Empty when LLVM rejects the words, or accepts them with a complaint.
  std::optional<Disassembly> disassemble(const Words& words);

  /// From now on, a register that these bits move is followed by its true name, as in `v0 /*v256*/`.
  void setVgprMsbs(uint8_t vgprMsbs);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace drywave::isa
