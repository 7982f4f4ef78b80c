#include "workflow/matrix.h"

#include "support/text.h"
#include "workflow/names.h"

#include <algorithm>

namespace drywave::workflow {
namespace {

using target::TargetId;
using Combinations = std::vector<Combination>;

constexpr size_t mostAxes = 64, mostVariants = 10'000, mostCombinations = 100'000;

void checkMatrixSize(const Recipe& recipe) {
  if (recipe.axes().size() > mostAxes)
    throw recipe.axes()[mostAxes].error("a recipe may have {} axes at most", mostAxes);
  size_t variants = 1;
  for (const Node& axis : recipe.axes()) {
    variants *= axis.entries().size();
    if (variants > mostVariants)
      throw axis.error("the axes make more than {} variants for each target", mostVariants);
    if (variants * recipe.targets.size() > mostCombinations)
      throw axis.error("the axes and the {} targets make more than {} candidates", recipe.targets.size(),
                       mostCombinations);
  }
}

bool has(const Combination& combination, const Node& value) { return std::ranges::count(combination.values, &value); }

bool isHitBy(const Recipe& recipe, const Node& rule, const Combination& combination) {
  if (exclusionBy(rule, combination.target))
    return false;
  return std::ranges::all_of(rule.entriesOf("values"), [&](const Node& axis) {
    return std::ranges::any_of(
        oneOrMore(axis), [&](const Node& value) { return has(combination, recipe.axisValue(axis.key, value.text)); });
  });
}

std::optional<std::string> whyForbidden(const Recipe& recipe, const Combination& combination) {
  for (const Node* value : combination.values)
    if (std::optional<std::string> exclusion = exclusionBy(*value, combination.target))
      return exclusion;
  for (const Node& rule : recipe.root.itemsOf("forbid"))
    if (isHitBy(recipe, rule, combination))
      return fmt::format("{}: {} is forbidden: {}", rule.place, combination.label(), rule.require("reason").text);
  return std::nullopt;
}

/// Forbidden ones included, with the last axis changing fastest.
Combinations everyCombination(const Recipe& recipe, const TargetId& target) {
  Combinations all{{target}};
  for (const Node& axis : recipe.axes()) {
    Combinations longer;
    for (const Combination& start : all)
      for (const Node& value : axis.entries())
        longer.emplace_back(start).values.push_back(&value);
    all = std::move(longer);
  }
  return all;
}

std::vector<TargetId> selectTargets(const Recipe& recipe, const Strings& patterns) {
  Strings names;
  for (const TargetId& target : recipe.targets)
    names.push_back(target.str());
  for (const std::string& pattern : patterns)
    if (std::ranges::none_of(recipe.targets, [&](const TargetId& target) { return fits(pattern, target); }))
      throw invalidInput("--arch: '{}' is not among the targets of {}, which are {}{}", pattern, recipe.path,
                         join(names), didYouMean(pattern, names));

  std::vector<TargetId> targets = recipe.targets;
  std::erase_if(targets, [&](const TargetId& target) {
    return !patterns.empty() && std::ranges::none_of(patterns, [&](auto& pattern) { return fits(pattern, target); });
  });
  return targets;
}

/// The first value that is the default for the target, if any says so.
const Node* namedDefault(const Node& axis, const TargetId& target) {
  for (const Node& value : axis.entries())
    if (fitsAny(value.itemsOf("default-for"), target))
      return &value;
  return nullptr;
}

class Selector {
public:
  Selector(const Recipe& recipe, const Selection& selection) : recipe_(recipe), selection_(selection) {
    for (const auto& [axis, names] : selection.values)
      for (const std::string& name : names)
        askedValues_.push_back(&recipe.axisValue(axis, name));
  }

  Combinations select() const {
    Combinations selected;
    Combinations asked;
    for (const TargetId& target : selectTargets(recipe_, selection_.targets)) {
      const Combinations wanted = wantedFor(target);
      // A target that is named, or that nothing narrows, must yield something. Others may be left out.
      if (askedValues_.empty() || isNamed(target))
        requireEachValue(wanted);
      asked.insert(asked.end(), wanted.begin(), wanted.end());
      add(wanted, selected);
    }
    requireEachValue(asked);
    return selected;
  }

private:
  bool isAllowed(const Combination& combination) const { return !whyForbidden(recipe_, combination); }

  bool isNamed(const TargetId& target) const {
    return std::ranges::any_of(selection_.targets, [&](const std::string& pattern) {
      return TargetId::tryParse(pattern) && fits(pattern, target);
    });
  }

  bool isWanted(const Combination& combination) const {
    return std::ranges::all_of(recipe_.axes(), [&](const Node& axis) {
      if (selection_.values.contains(axis.key))
        return std::ranges::any_of(selection_.values.at(axis.key), [&](const std::string& name) {
          return has(combination, recipe_.axisValue(axis.key, name));
        });
      const Node* fallback = selection_.onlyDefaults ? namedDefault(axis, combination.target) : nullptr;
      return fallback == nullptr || has(combination, *fallback);
    });
  }

  Combinations wantedFor(const TargetId& target) const {
    Combinations wanted = everyCombination(recipe_, target);
    std::erase_if(wanted, [&](const Combination& combination) { return !isWanted(combination); });
    return wanted;
  }

  void requireOneAllowed(const Combinations& combinations) const {
    if (std::ranges::none_of(combinations, [&](const Combination& each) { return isAllowed(each); }))
      throw invalidInput("cannot build {}: {}", combinations.front().label(),
                         *whyForbidden(recipe_, combinations.front()));
  }

  void requireEachValue(const Combinations& combinations) const {
    requireOneAllowed(combinations);
    for (const Node* value : askedValues_) {
      Combinations withValue = combinations;
      std::erase_if(withValue, [&](const Combination& combination) { return !has(combination, *value); });
      requireOneAllowed(withValue);
    }
  }

  /// Whether the two differ only on axes that the selection leaves open.
  bool areAlike(const Combination& first, const Combination& second) const {
    return first.target == second.target && std::ranges::all_of(askedValues_, [&](const Node* value) {
             return has(first, *value) == has(second, *value);
           });
  }

  /// Adds what is allowed of one target's `wanted`. Where an axis names no default, its first allowed value is it.
  void add(Combinations wanted, Combinations& selected) const {
    std::erase_if(wanted, [&](const Combination& combination) { return !isAllowed(combination); });
    if (wanted.empty())
      return;
    const Combinations all = everyCombination(recipe_, wanted.front().target);
    const Combination& control = *std::ranges::find_if(all, [&](const Combination& each) { return isAllowed(each); });
    if (!selection_.onlyDefaults && wanted.front().values != control.values)
      wanted.insert(wanted.begin(), control);
    for (Combination& combination : wanted) {
      combination.isControl = combination.values == control.values;
      const auto isAlike = [&](const Combination& earlier) { return areAlike(earlier, combination); };
      if (!selection_.onlyDefaults || std::ranges::none_of(selected, isAlike))
        selected.push_back(combination);
    }
  }

  const Recipe& recipe_;
  const Selection& selection_;
  std::vector<const Node*> askedValues_;
};

} // namespace

std::string Combination::label() const {
  std::string label = target.str();
  std::ranges::replace(label, ':', '_'); // Windows allows no colon in a folder's name.
  for (const Node* value : values)
    label += '-' + value->key;
  return label;
}

std::vector<std::pair<std::string, std::string>> namedDefaults(const Recipe& recipe, const TargetId& target) {
  std::vector<std::pair<std::string, std::string>> defaults;
  for (const Node& axis : recipe.axes())
    if (const Node* value = namedDefault(axis, target))
      defaults.emplace_back(axis.key, value->key);
  return defaults;
}

std::optional<std::string> exclusionBy(const Node& table, const TargetId& target) {
  const Node* targets = table.find("targets");
  if (targets == nullptr || fitsAny(targets->items(), target))
    return std::nullopt;
  Strings patterns;
  for (const Node& pattern : targets->items())
    patterns.push_back(pattern.text);
  const Node* reason = table.find("reason");
  return fmt::format("{}: {} is only for {}{}", targets->place, table.path,
                     patterns.empty() ? "no target" : join(patterns), reason != nullptr ? ": " + reason->text : "");
}

Combinations selectCombinations(const Recipe& recipe, const Selection& selection) {
  checkMatrixSize(recipe);
  return Selector(recipe, selection).select();
}

} // namespace drywave::workflow
