#include "workflow/recipe.h"

#include "support/file.h"
#include "toolchain/source.h"
#include "workflow/build_info.h"
#include "workflow/format_version.h"
#include "workflow/names.h"
#include "workflow/options.h"

#include <algorithm>
#include <filesystem>

namespace drywave::workflow {
namespace {

constexpr std::string_view codeObjectExtension = ".hsaco";

const Node& entryNamed(std::span<const Node> entries, const std::string& name, const std::string& what) {
  if (const auto found = std::ranges::find(entries, name, &Node::key); found != entries.end())
    return *found;
  Strings names;
  for (const Node& entry : entries)
    names.push_back(entry.key);
  throw invalidInput("'{}' is not {}{}", name, what, suggestFrom(name, names));
}

void checkRestriction(const Node& table) {
  for (const char* key : {"targets", "default-for"})
    for (const Node& pattern : table.itemsOf(key))
      checkPattern(pattern.string(), pattern);
  if (const Node* reason = table.find("reason"))
    reason->string();
}

/// Checks a table that may set any option, and `ownKeys` besides.
void checkOptions(const Node& table, Strings ownKeys) {
  for (const Strings& shared : {Options::keys(), Limits::keys()})
    ownKeys.insert(ownKeys.end(), shared.begin(), shared.end());
  table.allowKeys(ownKeys);
  checkRestriction(table);
  Options().apply(table);
  Limits().apply(table);
  Info().apply(table);
  if (table.path.starts_with("module"))
    return; // Its "kernel" is a name.
  for (const Node& kernel : table.entriesOf("kernel"))
    checkOptions(kernel, {});
}

/// These names become parts of a folder's name.
void checkName(const Node& node) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 || std::string_view("-_.+").contains(letter);
  };
  if (node.key.empty() || !std::ranges::all_of(node.key, isPlain))
    throw node.error("a name has only letters, digits and the characters - _ . +");
}

void checkAxis(const Node& axis) {
  checkName(axis);
  if (BuildInfo::isReservedKey(axis.key))
    throw axis.error("build-info.json has a key of that name, so an axis needs another");
  if (axis.entries().empty())
    throw axis.error("an axis needs a value, such as 'native = {{}}'");
  for (const Node& value : axis.entries()) {
    checkName(value);
    if (value.kind != Node::Kind::Table)
      throw value.error("each key of an axis is a value with a table of options, such as '{} = {{}}'; a value's "
                        "'default-for' makes it the default",
                        value.key);
    checkOptions(value, {"targets", "reason", "default-for", "kernel", "info"});
  }
}

void checkForbid(const Recipe& recipe, const Node& rule) {
  rule.allowKeys({"values", "targets", "reason"});
  checkRestriction(rule);
  rule.require("reason");
  for (const Node& axis : rule.require("values").entries())
    for (const Node& value : oneOrMore(axis)) {
      const std::string& name = value.string();
      blame(value, [&] { recipe.axisValue(axis.key, name); });
    }
}

void checkTables(const Recipe& recipe) {
  const Node& root = recipe.root;
  Info().apply(root);
  checkOptions(root.require("build"), {"sources", "targets"});
  for (const Node& table : root.entriesOf("target")) {
    checkPattern(table.key, table);
    checkOptions(table, {"kernel", "info"});
  }
  for (const Node& axis : recipe.axes())
    checkAxis(axis);
  for (const Node& kernel : root.entriesOf("kernel"))
    checkOptions(kernel, {"targets", "reason"});
  for (const Node& module : root.itemsOf("module"))
    checkOptions(module,
                 {"source", "kernel", "output", "original", "ptx-module", "redistributable", "targets", "reason"});
  for (const Node& rule : root.itemsOf("forbid"))
    checkForbid(recipe, rule);
  for (const Node& table : recipe.cases())
    table.entries();
}

std::vector<target::TargetId> readTargets(const Node& list) {
  std::vector<target::TargetId> targets;
  for (const Node& name : list.items()) {
    blame(name, [&] { targets.push_back(target::TargetId::parse(name.text)); });
    if (std::ranges::count(targets, targets.back()) > 1)
      throw name.error("{} is listed twice", targets.back().str());
  }
  if (targets.empty())
    throw list.error("the list is empty");
  return targets;
}

Module moduleOf(const std::string& source) {
  // A leading dash would make an option of the path.
  return {toolchain::Source{source}.stem(), source.starts_with('-') ? "./" + source : source};
}

bool holdsPtx(const std::string& folder, const std::string& source) {
  return toolchain::isPtxSource(std::filesystem::path(folder) / source);
}

Strings readOriginals(const Node& patterns, const std::string& folder) {
  Strings originals;
  for (const Node& pattern : oneOrMore(patterns)) {
    for (const std::string& original : findSources(pattern, folder)) {
      if (!holdsPtx(folder, original))
        throw pattern.error("{} is neither PTX nor a library with NVIDIA's code", original);
      originals.push_back(moduleOf(original).source);
    }
  }
  return originals;
}

Module readModule(const Node& table, const std::string& folder) {
  const Node& source = table.require("source");
  const Strings found = findSources(source, folder);
  if (found.size() > 1)
    throw source.error("a module has one source, but this matches {} files", found.size());
  Module module = moduleOf(found.front());
  module.table = table;
  if (const Node* originals = table.find("original"))
    module.originals = readOriginals(*originals, folder);
  if (const Node* number = table.find("ptx-module"))
    module.ptxModule = number->number(1, INT32_MAX);
  if (const Node* kernel = table.find("kernel"))
    module.kernel = kernel->string();
  if (const Node* flag = table.find("redistributable"))
    module.redistributable = flag->boolean();
  if (const Node* output = table.find("output"))
    module.name = fileNameFrom(*output);
  if (module.name.ends_with(codeObjectExtension))
    module.name.resize(module.name.size() - codeObjectExtension.size());
  return module;
}

std::vector<Module> readModules(const Node& root, const std::string& folder) {
  std::vector<Module> modules;
  std::map<std::string, std::string> sourcesByName;
  std::set<std::string> sources;
  const auto add = [&](Module module, const Node& origin) {
    module.standsInForPtx = !module.originals.empty() || holdsPtx(folder, module.source);
    if (module.ptxModule && !module.standsInForPtx)
      throw origin.require("ptx-module").error("{} holds no PTX, and the module has no 'original'", module.source);
    if (const auto [twin, isNew] = sourcesByName.try_emplace(module.name, module.source); !isNew)
      throw origin.error("{} and {} would both become {}{}; give one of them a [[module]] with another 'output'",
                         twin->second, module.source, module.name, codeObjectExtension);
    sources.insert(module.source);
    modules.push_back(std::move(module));
  };
  for (const Node& table : root.itemsOf("module"))
    add(readModule(table, folder), table);
  for (const Node& pattern : root.require("build").itemsOf("sources"))
    for (const std::string& source : findSources(pattern, folder))
      if (Module module = moduleOf(source); !sources.contains(module.source))
        add(std::move(module), pattern);
  if (modules.empty())
    throw root.require("build").error("there is nothing to build: add 'sources', or a [[module]]");
  return modules;
}

void checkKernelRestrictions(const Recipe& recipe) {
  for (const Node& kernel : recipe.root.entriesOf("kernel")) {
    const Node* targets = kernel.find("targets");
    if (targets != nullptr && std::ranges::none_of(recipe.modules, [&](auto& each) { return each.isFor(kernel.key); }))
      throw targets->error("this leaves out a whole code object, so a source must be named after the kernel, or a "
                           "[[module]] must have kernel = \"{}\"",
                           kernel.key);
  }
}

} // namespace

std::span<const Node> oneOrMore(const Node& node) {
  return node.kind == Node::Kind::List ? node.items() : std::span(&node, 1);
}

std::string recipeFileAt(const std::string& path) {
  return isFolder(path) ? (std::filesystem::path(path) / "drywave.toml").string() : path;
}

Recipe Recipe::read(const std::string& path, const Variables& given) {
  Recipe recipe{.path = recipeFileAt(path)};
  recipe.root = readDocument(recipe.path);
  recipe.folder = std::filesystem::absolute(recipe.path).parent_path();
  checkFormatVersion(recipe.root, formatVersion);
  recipe.root.allowKeys(
      {"format-version", "build", "info", "var", "target", "axis", "forbid", "kernel", "module", "verify", "case"});
  recipe.variables = expandVariables(recipe.root, given);
  checkTables(recipe);
  recipe.targets = readTargets(recipe.root.require("build").require("targets"));
  recipe.modules = readModules(recipe.root, recipe.folder);
  checkKernelRestrictions(recipe);
  return recipe;
}

const Node& Recipe::axis(const std::string& name) const { return entryNamed(axes(), name, "one of the recipe's axes"); }

const Node& Recipe::axisValue(const std::string& axisName, const std::string& name) const {
  return entryNamed(axis(axisName).entries(), name, "a value of the axis " + axisName);
}

} // namespace drywave::workflow
