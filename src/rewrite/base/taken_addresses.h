// The addresses that code makes from its own.
#pragma once

#include "rewrite/base/rewriter.h"

namespace drywave::rewrite {

/// An s_getpc, and the constants that are added to its result.
struct TakenAddress {
  uint32_t first = 0, last = 0; ///< The steps that start and finish it.
  isa::Registers pair;
  uint64_t address = 0;
  bool isCode = false;
};

inline bool readsProgramCounter(const isa::Instruction& instruction) {
  return instruction.mnemonic.starts_with("s_getpc") || instruction.mnemonic.starts_with("s_get_pc");
}

/// Whether the step may lead to any function whose address is known. A return does not.
inline bool leadsAnywhere(const isa::Step& step) { return step.isIndirect() && !step.jumpsThrough(isa::returnAddress); }

/// Whether `address` lies among the instructions, and in no variable there.
bool mayBeCode(const object::CodeObject& code, uint64_t address);

/// Refuses a function that does anything with its own address which would not survive a move.
std::vector<TakenAddress> takenAddressesOf(Function& function);

} // namespace drywave::rewrite
