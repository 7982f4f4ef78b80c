#include "inspect/target_choice.h"

#include "device/options.h"

#include <algorithm>

namespace drywave::inspect {

target::TargetId chooseTarget(std::span<const object::Bundle> bundles, const std::optional<target::TargetId>& wanted,
                              std::string_view name) {
  const target::TargetId preferred = wanted.value_or(device::Options().target);
  if (std::ranges::any_of(bundles, [&](const object::Bundle& bundle) { return bundle.select(preferred) != nullptr; }))
    return preferred;
  const std::string held = bundles.front().targetNames();
  if (wanted)
    throw invalidInput("{} holds no code for {}, only for {}", name, wanted->str(), held);
  for (const object::Bundle& bundle : bundles)
    for (const object::Entry& entry : bundle.entries)
      if (entry.target)
        return *entry.target;
  throw unsupported("{} holds code only for {}, which drywave does not emulate", name, held);
}

} // namespace drywave::inspect
