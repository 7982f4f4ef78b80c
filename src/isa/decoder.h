#pragma once

#include "isa/instruction.h"
#include "support/bytes.h"
#include "target/target.h"

#include <memory>
#include <optional>

namespace drywave::isa {

class Disassembler;

/// Turns machine code into instructions. One decoder serves one thread at a time; making one is cheap.
class Decoder {
public:
  Decoder(const target::Target& target, unsigned waveSize);
  ~Decoder();

  /// Decodes the instruction at the start of `code`, which lies at `address`.
  /// Words that are no instruction of this target are invalid input, and the error shows them.
  ///
  /// `vgprMsbs` is the low byte of the `s_set_vgpr_msb` in force (gfx1250). It is applied to the operands, whose
  /// indexes then reach 1023.
  Instruction decode(ByteView code, uint64_t address, uint8_t vgprMsbs = 0);

  /// Empty where `decode` would fail.
  std::optional<Instruction> tryDecode(ByteView code, uint64_t address, uint8_t vgprMsbs = 0);

private:
  const target::Target& target_;
  std::unique_ptr<Disassembler> disassembler_;
};

} // namespace drywave::isa
