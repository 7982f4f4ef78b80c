#include "workflow/resources.h"

#include "object/occupancy.h"

#include <array>

namespace drywave::workflow {
namespace {

struct LimitKind {
  std::string_view key;
  unsigned KernelUse::* measure;
  std::string_view unit;
  bool isCap = false; ///< The compiler is asked to meet it. A budget is only checked.
};

constexpr auto limitKinds = std::to_array<LimitKind>({
    {"max-vgprs", &KernelUse::vgprs, "VGPRs", true},
    {"max-sgprs", &KernelUse::sgprs, "SGPRs", true},
    {"max-spills", &KernelUse::spills, "spills"},
    {"max-scratch", &KernelUse::scratch, "bytes of scratch"},
    {"max-lds", &KernelUse::lds, "bytes of LDS"},
    {"min-occupancy", &KernelUse::occupancy, "waves a SIMD"},
});

} // namespace

KernelUse KernelUse::measure(const object::CodeObject& code, const object::Kernel& kernel) {
  const object::KernelDescriptor& descriptor = kernel.descriptor;
  const object::Occupancy occupancy = object::occupancyOf(code, kernel);
  // Hand-written assembly may state no counts, and then what it is given has to stand for them.
  const bool statesCounts = kernel.sgprsUsed != 0 || kernel.vgprsUsed != 0;
  const bool isUnified = code.target()->has(target::Feature::UnifiedVgprFile);
  return {.name = kernel.name,
          .waveSize = descriptor.waveSize,
          .vgprs = statesCounts ? kernel.vgprsUsed : descriptor.vgprs + (isUnified ? descriptor.accVgprs : 0),
          .accVgprs = statesCounts ? kernel.accVgprsUsed : descriptor.accVgprs,
          .sgprs = statesCounts ? kernel.sgprsUsed : descriptor.sgprs,
          .spills = kernel.vgprSpills + kernel.sgprSpills,
          .scratch = descriptor.scratchBytes,
          .lds = descriptor.ldsBytes,
          .occupancy = occupancy.wavesPerSimd,
          .limitedBy = std::string(nameOf(occupancy.limit)),
          .hasDynamicStack = descriptor.dynamicStack};
}

std::string KernelUse::str() const {
  std::string line = fmt::format("{}: wave{}", object::demangle(name), waveSize);
  for (const LimitKind& kind : limitKinds)
    line += fmt::format(", {} {}", this->*kind.measure, kind.unit);
  return fmt::format("{} (limited by {})", line, limitedBy);
}

Strings Limits::keys() {
  Strings keys;
  for (const LimitKind& kind : limitKinds)
    keys.emplace_back(kind.key);
  return keys;
}

void Limits::apply(const Node& table) {
  for (const LimitKind& kind : limitKinds)
    if (const Node* entry = table.find(kind.key))
      bounds_[entry->key] = {entry->number(kind.isCap ? 1 : 0, INT32_MAX), entry->where()};
}

void Limits::apply(const Limits& later) {
  for (const auto& [key, bound] : later.bounds_)
    bounds_[key] = bound;
}

std::optional<unsigned> Limits::valueOf(const std::string& key) const {
  return bounds_.contains(key) ? std::optional(bounds_.at(key).value) : std::nullopt;
}

Strings Limits::check(const KernelUse& use) const {
  const std::string name = object::demangle(use.name);
  Strings problems;
  for (const LimitKind& kind : limitKinds) {
    const auto found = bounds_.find(std::string(kind.key));
    if (found == bounds_.end())
      continue;
    const auto& [bound, origin] = found->second;
    const unsigned actual = use.*kind.measure;
    const bool isMinimum = kind.key.starts_with("min-");
    if (isMinimum ? actual < bound : actual > bound)
      problems.push_back(fmt::format("{}: the {} of {} {}: {} has {} {}{}", origin, kind.isCap ? "cap" : "budget",
                                     bound, kind.isCap ? "did not take effect" : "is not met", name, actual, kind.unit,
                                     isMinimum ? ", limited by " + use.limitedBy : ""));
    else if (kind.measure == &KernelUse::scratch && use.hasDynamicStack)
      problems.push_back(fmt::format("{}: the budget of {} is not met: {} has a stack of unknown size, from recursion "
                                     "or an indirect call",
                                     origin, bound, name));
  }
  return problems;
}

std::string Limits::str() const {
  std::string text;
  for (const auto& [key, bound] : bounds_)
    text += fmt::format("{}={} ", key, bound.value);
  return text;
}

} // namespace drywave::workflow
