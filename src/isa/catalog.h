// Every mnemonic that LLVM decodes for a target, found by trying each opcode of each format.
#pragma once

#include "isa/instruction.h"
#include "target/target.h"

#include <vector>

namespace drywave::isa {

enum class Purpose : uint8_t { Compute, Graphics, RayTracing };

struct CatalogEntry {
  std::string_view mnemonic;
  Purpose purpose = Purpose::Compute;
  /// At address zero, with ordinary operands. For a dual-issue mnemonic, a pair that holds it as either half.
  Instruction sample;
};

/// Sorted by mnemonic. The samples are for the target's default wave size.
std::vector<CatalogEntry> catalogOf(const target::Target& target);

Purpose purposeOf(const Instruction& instruction);

} // namespace drywave::isa
