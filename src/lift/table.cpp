#include "lift/table.h"

#include "lift/families.h"

namespace drywave::lift {

void Table::add(std::string_view mnemonics, const Semantics& semantics, Fidelity fidelity) {
  while (!mnemonics.empty()) {
    std::string_view mnemonic = mnemonics.substr(0, mnemonics.find(' '));
    mnemonics.remove_prefix(std::min(mnemonic.size() + 1, mnemonics.size()));
    if (!entries_.try_emplace(std::string(mnemonic), semantics, fidelity).second)
      throw std::logic_error(fmt::format("{} is in the instruction table twice", mnemonic));
  }
}

const Entry* Table::find(std::string_view mnemonic) const {
  auto found = entries_.find(mnemonic);
  if (constexpr std::string_view dual = "v_dual_"; found == entries_.end() && mnemonic.starts_with(dual))
    found = entries_.find(std::string("v_").append(mnemonic.substr(dual.size())));
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<std::string_view> Table::mnemonics() const {
  std::vector<std::string_view> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_)
    names.emplace_back(name);
  std::sort(names.begin(), names.end());
  return names;
}

const Table& Table::instance() {
  // Never destroyed: a kernel may still be running when the process exits.
  static const Table* const table = [] {
    auto* built = new Table;
    addFamilies(*built);
    return built;
  }();
  return *table;
}

std::string spell(std::string_view pattern, std::string_view replacement) {
  std::string text;
  for (const char& letter : pattern)
    text += letter == '*' ? replacement : std::string_view(&letter, 1);
  return text;
}

} // namespace drywave::lift
