// Code objects whose machine code is random, or a compiler's with some bits changed.
#pragma once

#include "isa/catalog.h"
#include "isa/decoder.h"
#include "object/code_object.h"

#include <random>

namespace drywave::test {

using Random = std::mt19937_64;

/// A random program starts with the first 32 SGPRs and VGPRs loaded from a table, and ends by storing the VGPRs there.
/// The table has a row for the SGPRs, and then one for each lane.
inline constexpr unsigned tableColumns = 32, tableRows = 1 + 64;

struct Program {
  Bytes file;
  std::string kernel;
};

class Programs {
public:
  explicit Programs(const target::Target& target);

  Program makeRandom(Random& random);
  Program makeDamaged(Random& random) const;

  /// Puts `s_nop` in the place of the instruction at that address. False if there is no code.
  bool removeInstruction(Program& program, uint64_t address);

private:
  uint64_t offsetOf(uint64_t address) const;
  Bytes randomInstruction(Random& random);

  const target::Target& target_;
  Bytes file_;
  object::CodeObject code_;
  isa::Decoder decoder_;
  /// Samples by encoding, so that the few instructions which reach memory or jump come up often.
  std::vector<std::vector<isa::Instruction>> samples_;
  Bytes prologue_, epilogue_;
};

} // namespace drywave::test
