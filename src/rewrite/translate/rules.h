// What becomes of the instructions that the destination lacks, or understands differently.
#pragma once

#include "rewrite/translate/expansion.h"

#include <unordered_map>

namespace drywave::rewrite {

class Rules {
public:
  using Condition = bool (*)(const isa::Instruction&);

  struct Rule {
    std::vector<std::string> patterns;
    Condition condition;
    std::function<void(Expansion&)> expand;
  };

  /// All that apply between two targets.
  Rules(const target::Target& source, const target::Target& destination, bool virtualLds);

  /// `pattern` names mnemonics as a shell names files: "v_{min,max}_*". The first rule that fits is taken.
  void add(std::string_view pattern, std::function<void(Expansion&)> expand, Condition condition = nullptr);
  /// Null for an instruction that stays.
  const Rule* find(const isa::Instruction& instruction);

  /// Whether the source has what came with a matrix unit, and the destination does not.
  bool loses(target::MatrixUnit unit) const { return from.matrixUnit == unit && to.matrixUnit != unit; }
  /// Whether the destination has other 8-bit floats than the source, or none.
  bool changesFp8() const {
    return from.has(target::Feature::Fp8Fnuz) != to.has(target::Feature::Fp8Fnuz) ||
           (to.isGeneric() && !from.isGeneric());
  }

  const target::Target &from, &to;
  const bool hasVirtualLds;

private:
  std::deque<Rule> rules_;
  std::unordered_map<std::string_view, std::vector<const Rule*>> byMnemonic_;
};

void addArithmetic(Rules& rules);
void addConversions(Rules& rules);
void addProducts(Rules& rules);
void addCdna4Memory(Rules& rules);
void addVirtualAccesses(Rules& rules);
void addCdna2Memory(Rules& rules);
void addRdna3(Rules& rules);

/// What a kernel of CDNA 2 expects in its first SGPRs, and later hardware does not supply.
void supplyScratchRegisters(Kernel& kernel);

} // namespace drywave::rewrite
