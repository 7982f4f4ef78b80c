#include "inspect/comparison.h"

#include <algorithm>
#include <tuple>

namespace drywave::inspect {
namespace {

/// How much the figure has risen; zero unless both sides have it.
int64_t rise(const Difference& difference, Count Figures::* figure) {
  if (!difference.isPair())
    return 0;
  const Count before = difference.before->figures.*figure, after = difference.after->figures.*figure;
  return before && after ? static_cast<int64_t>(*after - *before) : 0;
}

struct Gate {
  std::string_view name;
  bool (*fails)(const Difference&);
};

template <Count Figures::*... Counts>
bool anyRose(const Difference& difference) {
  return ((rise(difference, Counts) > 0) || ...);
}

constexpr std::array allGates = std::to_array<Gate>({
    {"spills", anyRose<&Figures::vgprSpills, &Figures::sgprSpills>},
    {"occupancy", [](const Difference& difference) { return rise(difference, &Figures::occupancy) < 0; }},
    {"registers", anyRose<&Figures::vgprs, &Figures::accVgprs, &Figures::sgprs>},
    {"lds", anyRose<&Figures::lds>},
    {"scratch", anyRose<&Figures::scratch>},
    {"removed", [](const Difference& difference) { return !difference.after && difference.before->isKernel; }},
    {"change", [](const Difference& difference) { return difference.status() != "same"; }},
});

bool hasOneTarget(const Snapshot& snapshot) {
  return std::ranges::all_of(snapshot.functions, [&](const Snapshot::Function& each) {
    return each.target == snapshot.functions.front().target;
  });
}

/// A name that occurs several times, as a template does in the bundles of a library, pairs up in order.
std::vector<Difference> pairUp(const Snapshot& before, const Snapshot& after) {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, bool>;
  const bool byModule = before.isCandidate && after.isCandidate;
  const bool byTarget = !hasOneTarget(before) || !hasOneTarget(after);
  const auto keyOf = [&](const Snapshot::Function& function) {
    const std::string_view none;
    return Key(byModule ? function.module : none, byTarget ? function.target : none, function.name, function.isKernel);
  };

  std::vector<Difference> differences;
  std::multimap<Key, size_t> unpaired;
  for (const Snapshot::Function& function : before.functions) {
    unpaired.emplace(keyOf(function), differences.size());
    differences.push_back({.before = function});
  }
  for (const Snapshot::Function& function : after.functions) {
    const Key key = keyOf(function);
    if (const auto partner = unpaired.lower_bound(key); partner != unpaired.end() && partner->first == key) {
      differences[partner->second].after = function;
      unpaired.erase(partner);
    } else {
      differences.push_back({.after = function});
    }
  }
  return differences;
}

std::vector<Comparison::Setting> compareSettings(const Snapshot& before, const Snapshot& after) {
  if (before.settings.empty() || after.settings.empty())
    return {};
  std::map<std::string, Comparison::Setting> all;
  for (const auto& [key, value] : before.settings)
    all.try_emplace(key, key).first->second.before = value;
  for (const auto& [key, value] : after.settings)
    all.try_emplace(key, key).first->second.after = value;
  std::vector<Comparison::Setting> changed;
  for (const auto& [key, setting] : all)
    if (setting.before != setting.after && setting.before != "" && setting.after != "")
      changed.push_back(setting);
  return changed;
}

} // namespace

std::vector<Figure> Difference::changedFigures() const {
  std::vector<Figure> changed;
  for (const Figure& figure : allFigures)
    if (before->figures.*figure.count != after->figures.*figure.count)
      changed.push_back(figure);
  return changed;
}

std::string_view Difference::status() const {
  if (!isPair())
    return after ? "added" : "removed";
  return codeChanged() || argumentsChanged() || !changedFigures().empty() ? "changed" : "same";
}

size_t Comparison::kernelsThatAre(std::string_view status) const {
  return std::ranges::count_if(
      functions, [&](const Difference& each) { return each.either().isKernel && each.status() == status; });
}

size_t Comparison::failures() const {
  return std::ranges::count_if(functions, [](const Difference& each) { return !each.failedGates.empty(); });
}

std::vector<std::string> gateNames() {
  std::vector<std::string> names(allGates.size());
  std::ranges::transform(allGates, names.begin(), &Gate::name);
  return names;
}

Comparison compare(const Snapshot& before, const Snapshot& after, std::span<const std::string> gates) {
  Comparison comparison{pairUp(before, after), compareSettings(before, after)};
  for (const Gate& gate : allGates)
    if (std::ranges::find(gates, gate.name) != gates.end())
      for (Difference& difference : comparison.functions)
        if (gate.fails(difference))
          difference.failedGates.push_back(gate.name);
  return comparison;
}

} // namespace drywave::inspect
