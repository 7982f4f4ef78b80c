// The one table from mnemonics to their meaning.
#pragma once

#include "lift/lifter.h"

#include <functional>
#include <unordered_map>

namespace drywave::lift {

enum class Fidelity : uint8_t {
  Exact,
  Approximate, ///< Within the documented error, but the bits may differ from the hardware's.
};

using Semantics = std::function<void(Lifter&)>;

struct Entry {
  Semantics semantics;
  Fidelity fidelity = Fidelity::Exact;
};

class Table {
public:
  /// `mnemonics` are separated by spaces, since generations spell one instruction in several ways.
  void add(std::string_view mnemonics, const Semantics& semantics, Fidelity fidelity = Fidelity::Exact);

  /// Null for an instruction that is not implemented. Half of a dual issue has the entry of its plain form.
  const Entry* find(std::string_view mnemonic) const;
  std::vector<std::string_view> mnemonics() const;

  /// The table with every family in it.
  static const Table& instance();

private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, Entry, Hash, std::equal_to<>> entries_;
};

/// `pattern` with every `*` replaced, for instructions that come in several types: "v_min_*" and "f32".
std::string spell(std::string_view pattern, std::string_view replacement);

} // namespace drywave::lift
