#include "rewrite/translate/rules.h"

#include "support/braces.h"

#include <fnmatch.h>

namespace drywave::rewrite {

Rules::Rules(const target::Target& source, const target::Target& destination, bool virtualLds)
    : from(source), to(destination), hasVirtualLds(virtualLds) {
  if (from.generation == target::Generation::Gfx11)
    addRdna3(*this);
  if (from.generation == target::Generation::Gfx9)
    for (const auto add :
         {addArithmetic, addConversions, addProducts, addCdna4Memory, addVirtualAccesses, addCdna2Memory})
      add(*this);
}

void Rules::add(std::string_view pattern, std::function<void(Expansion&)> expand, Condition condition) {
  rules_.push_back({expandBraces(pattern), condition, std::move(expand)});
}

const Rules::Rule* Rules::find(const isa::Instruction& instruction) {
  const auto [known, isNew] = byMnemonic_.try_emplace(instruction.mnemonic);
  if (isNew) {
    const std::string mnemonic(instruction.mnemonic);
    const auto fits = [&](const std::string& pattern) { return fnmatch(pattern.c_str(), mnemonic.c_str(), 0) == 0; };
    for (const Rule& rule : rules_)
      if (std::ranges::any_of(rule.patterns, fits))
        known->second.push_back(&rule);
  }
  for (const Rule* rule : known->second)
    if (rule->condition == nullptr || rule->condition(instruction))
      return rule;
  return nullptr;
}

} // namespace drywave::rewrite
