#include "workflow/plan.h"

#include "workflow/names.h"

#include <algorithm>

namespace drywave::workflow {
namespace {

using Tables = std::vector<const Node*>;

/// The tables that narrow [build] down to this combination, from the general to the particular.
Tables refinementsFor(const Recipe& recipe, const Combination& combination) {
  Tables tables;
  for (const Node& table : recipe.root.entriesOf("target"))
    if (fits(table.key, combination.target))
      tables.push_back(&table);
  tables.insert(tables.end(), combination.values.begin(), combination.values.end());
  return tables;
}

Info infoFor(const Recipe& recipe, const Tables& refinements) {
  Info info;
  info.apply(recipe.root);
  for (const Node* table : refinements) {
    if (table->path == "axis.numerics." + table->key) // This axis shares its key in build-info.json.
      info.numerics = table->key;
    info.apply(*table);
  }
  return info;
}

std::vector<KernelRule> rulesFor(const Recipe& recipe, Tables owners) {
  owners.insert(owners.begin(), &recipe.root);
  std::vector<KernelRule> rules;
  for (const Node* owner : owners) {
    for (const Node& table : owner->entriesOf("kernel")) {
      auto rule = std::ranges::find(rules, table.key, &KernelRule::name);
      if (rule == rules.end())
        rule = rules.insert(rule, {table.key});
      rule->tables.push_back(&table);
      rule->limits.apply(table);
      rule->needsSearch |= Options::areSetBy(table) &&
                           std::ranges::none_of(recipe.modules, [&](auto& each) { return each.isFor(table.key); });
    }
  }
  return rules;
}

/// The tables that are about this module alone.
Tables tablesOf(const Module& module, const std::vector<KernelRule>& rules) {
  Tables tables{&module.table};
  for (const KernelRule& rule : rules)
    if (module.isFor(rule.name))
      tables.insert(tables.end(), rule.tables.begin(), rule.tables.end());
  return tables;
}

std::optional<std::string> exclusionByAny(const Tables& tables, const target::TargetId& target) {
  for (const Node* table : tables)
    if (std::optional<std::string> exclusion = exclusionBy(*table, target))
      return exclusion;
  return std::nullopt;
}

void checkPtxOptions(const Recipe& recipe, const CandidatePlan& plan) {
  // Otherwise a replacement would be its own control.
  if (std::ranges::any_of(plan.modules, [](const ModulePlan& part) { return part.options.usesOriginal(); }) &&
      std::ranges::all_of(recipe.modules, [](const Module& module) { return module.originals.empty(); }))
    throw invalidInput("{}: use-original is set, but no [[module]] has an 'original'", recipe.path);
  for (const ModulePlan& part : plan.modules)
    for (const ModulePlan& other : plan.modules)
      if (part.module->standsInForPtx && other.options.capabilities().contains(part.options.sourceManifest()))
        throw invalidInput("{}: {} cannot be both a source manifest and a capability sidecar", recipe.path,
                           part.options.sourceManifest());
}

} // namespace

CandidatePlan planCandidate(const Recipe& recipe, const Combination& combination) {
  Tables tables = refinementsFor(recipe, combination);
  CandidatePlan plan{combination, infoFor(recipe, tables), {}, rulesFor(recipe, tables)};
  tables.insert(tables.begin(), &recipe.root.require("build"));
  ModulePlan common;
  for (const Node* table : tables) {
    common.options.apply(*table);
    common.limits.apply(*table);
  }

  std::optional<std::string> exclusion;
  std::vector<const Module*> leftOut;
  for (const Module& module : recipe.modules) {
    const Tables own = tablesOf(module, plan.rules);
    exclusion = exclusionByAny(own, combination.target);
    if (exclusion) {
      leftOut.push_back(&module);
      continue;
    }
    ModulePlan& part = plan.modules.emplace_back(common);
    part.module = &module;
    part.limits.apply(module.table);
    for (const Node* table : own)
      part.options.apply(*table);
    part.options.flagsFor(combination.target); // An impossible option should stop the build before it starts.
  }
  if (plan.modules.empty())
    throw invalidInput("there is no module for {}: {}", combination.target.str(), *exclusion);
  checkPtxOptions(recipe, plan);

  std::erase_if(plan.rules, [&](const KernelRule& rule) {
    return std::ranges::any_of(leftOut, [&](const Module* module) { return module->isFor(rule.name); }) &&
           std::ranges::none_of(plan.modules, [&](const ModulePlan& part) { return part.module->isFor(rule.name); });
  });
  return plan;
}

} // namespace drywave::workflow
