#pragma once

#include "isa/instruction.h"
#include "support/bytes.h"
#include "target/target.h"

#include <memory>

namespace drywave::isa {

/// Turns machine code into instructions. One decoder serves one thread at a time; making one is cheap.
class Decoder {
public:
  Decoder(const target::Target& target, unsigned waveSize);
  ~Decoder();

  /// Decodes the instruction at the start of `code`, which lies at `address`.
  /// Words that are no instruction of this target are invalid input, and the error shows them.
  Instruction decode(ByteView code, uint64_t address);

private:
  struct Disassembler;
  std::unique_ptr<Disassembler> disassembler_;
};

} // namespace drywave::isa
