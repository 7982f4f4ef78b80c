#include "lift/matrix/spelling.h"

#include "support/braces.h"

#include <charconv>

namespace drywave::lift {

using numerics::Element;

void addEach(Table& table, std::string_view pattern, const Semantics& semantics, Fidelity fidelity) {
  for (const std::string& mnemonic : expandBraces(pattern))
    table.add(mnemonic, semantics, fidelity);
}

bool Spelling::accept(std::string_view text) {
  if (!rest_.starts_with(text))
    return false;
  rest_.remove_prefix(text.size());
  if (rest_.starts_with('_'))
    rest_.remove_prefix(1);
  return true;
}

std::optional<unsigned> Spelling::number() {
  unsigned value = 0;
  const char* end = std::from_chars(rest_.begin(), rest_.end(), value).ptr;
  if (end == rest_.begin())
    return std::nullopt;
  accept({rest_.begin(), end});
  return value;
}

std::optional<Element> Spelling::element() {
  for (size_t index = 0; index < numerics::encodings.size(); ++index) {
    if (!accept(numerics::encodings[index].name))
      continue;
    const auto element = static_cast<Element>(index);
    if (target_->has(target::Feature::Fp8Fnuz) && (element == Element::Fp8 || element == Element::Bf8))
      return element == Element::Fp8 ? Element::Fp8Fnuz : Element::Bf8Fnuz;
    return element;
  }
  return std::nullopt;
}

} // namespace drywave::lift
