// The mnemonics of this family spell out their shapes and types, so one function serves all that have the same grammar.
#pragma once

#include "lift/table.h"
#include "numerics/element.h"

namespace drywave::lift {

/// Adds every mnemonic that `pattern` stands for. As in a shell, "v_{a,b}_c" stands for v_a_c and v_b_c.
void addEach(Table& table, std::string_view pattern, const Semantics& semantics, Fidelity fidelity = Fidelity::Exact);

/// Reads a mnemonic from left to right. Only mnemonics of the table get here, so they are well formed.
class Spelling {
public:
  explicit Spelling(const Lifter& lifter) : target_(&lifter.target()), rest_(lifter.instruction().mnemonic) {}

  /// Each of these also passes an underscore that follows.
  bool accept(std::string_view text);
  std::optional<unsigned> number();
  /// The target decides which encodings "fp8" and "bf8" stand for.
  std::optional<numerics::Element> element();

private:
  const target::Target* target_;
  std::string_view rest_;
};

} // namespace drywave::lift
