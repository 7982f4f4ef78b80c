// Questions about an instruction's text, for the tables of this folder.
#pragma once

#include "isa/instruction.h"

#include <algorithm>

namespace drywave::isa {

using Spellings = std::initializer_list<std::string_view>;

inline bool startsWithAny(std::string_view mnemonic, Spellings starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return mnemonic.starts_with(start); });
}

inline bool containsAny(std::string_view mnemonic, Spellings parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return mnemonic.contains(part); });
}

/// The first modifier with one of the names, or null.
inline const Modifier* findModifier(const Instruction& instruction, Spellings names) {
  const auto found = std::ranges::find_first_of(instruction.modifiers, names, {}, &Modifier::name);
  return found != instruction.modifiers.end() ? &*found : nullptr;
}

inline int64_t modifierOr(const Instruction& instruction, std::string_view name, int64_t otherwise) {
  const Modifier* modifier = findModifier(instruction, {name});
  return modifier != nullptr ? modifier->value : otherwise;
}

} // namespace drywave::isa
