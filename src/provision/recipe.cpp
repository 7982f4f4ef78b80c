#include "provision/recipe.h"

#include "support/file.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/text_file.h"
#include "support/wildcards.h"
#include "workflow/format_version.h"
#include "workflow/names.h"

#include <algorithm>
#include <filesystem>

namespace drywave::provision {
namespace {

namespace fs = std::filesystem;
using workflow::Node;
using workflow::Variables;

std::string fileOf(const std::string& recipe) {
  if (isFile(recipe) || recipe.contains('/') || recipe.contains('.'))
    return recipe;
  const std::string folder = installation::dataFile("toolchains");
  Strings names;
  for (const fs::path file : pathsMatching(folder, "*.toml"))
    names.push_back(file.stem());
  if (std::ranges::count(names, recipe) == 0)
    throw invalidInput("'{}' is no file, and none of drywave's recipes{}", recipe,
                       workflow::suggestFrom(recipe, names));
  return folder + '/' + recipe + ".toml";
}

/// Declares drywave's own variables beside the recipe's, and puts them all in. Returns the values of the recipe's.
Variables expand(Node& root, Variables given, const Variables& own) {
  if (root.find("var") == nullptr)
    root.children.push_back({.key = "var", .path = "var"});
  Node& declared = *std::ranges::find(root.children, "var", &Node::key);
  for (const auto& [name, value] : own) {
    if (const Node* rival = declared.find(name))
      throw rival->error("drywave sets this variable itself");
    if (!given.emplace(name, value).second)
      throw invalidInput("--var: drywave sets '{}' itself", name);
    declared.children.push_back({.key = name});
  }
  Variables variables = workflow::expandVariables(root, given);
  std::erase_if(variables, [&](const auto& variable) { return own.contains(variable.first); });
  return variables;
}

Strings stringsOf(const Node& table, std::string_view key) {
  Strings strings;
  for (const Node& item : table.itemsOf(key))
    strings.push_back(item.string());
  return strings;
}

void readSource(const Node& source, const fs::path& folder, Recipe& recipe) {
  source.allowKeys({"url", "commit", "licences"});
  recipe.url = source.require("url").string();
  if (recipe.url.empty() || recipe.url.starts_with('-'))
    throw source.require("url").error("'{}' is not the address of a repository", recipe.url);
  if (!recipe.url.contains(':'))
    recipe.url = (folder / workflow::pathFrom(source.require("url"))).lexically_normal();

  const Node& commit = source.require("commit");
  recipe.commit = lowerCase(commit.string());
  if (recipe.commit.size() != 40 || recipe.commit.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw commit.error("'{}' does not pin the source: give all 40 digits of a commit", commit.text);
  for (const Node& licence : source.itemsOf("licences"))
    recipe.licences.push_back(workflow::pathFrom(licence));
}

void readDependencies(const Node& table, Recipe& recipe) {
  table.allowKeys({"apt", "hint"});
  for (const Node& package : table.itemsOf("apt"))
    if (package.string().empty() || std::isalnum(static_cast<unsigned char>(package.text[0])) == 0)
      throw package.error("'{}' is not the name of a package", package.text);
  recipe.packages = stringsOf(table, "apt");
  if (const Node* hint = table.find("hint"))
    recipe.packageHint = hint->string();
}

/// `keyed` is the same recipe, read with one fixed number of jobs.
void readSteps(const Node& root, const Node& keyed, Recipe& recipe) {
  recipe.steps = {{.name = Recipe::fetchStep, .key = Hasher().add(recipe.commit).digest()}};
  const Node* twin = keyed.require("step").items().data();
  for (const Node& table : root.require("step").items()) {
    table.allowKeys({"name", "run"});
    const Step step{workflow::fileNameFrom(table.require("name")), stringsOf(table, "run"),
                    Hasher().add(recipe.steps.back().key).add(twin++->require("run").hash()).digest()};
    if (step.arguments.empty())
      throw table.require("run").error("the list is empty; it starts with a program");
    if (std::ranges::count(recipe.steps, step.name, &Step::name) != 0)
      throw table.require("name").error("an earlier step is called '{}'", step.name);
    recipe.steps.push_back(step);
  }
}

void readScope(const Node& table, CheckScope& scope) {
  table.allowKeys({"targets", "languages"});
  for (const Node& target : table.itemsOf("targets")) {
    const std::string& name = target.string();
    workflow::blame(target, [&] { scope.addTarget(name); });
  }
  for (const Node& language : table.itemsOf("languages")) {
    const std::string& name = language.string();
    workflow::blame(language, [&] { scope.addLanguage(name); });
  }
}

} // namespace

Recipe Recipe::read(const std::string& recipe, const Variables& given, const WorkFolders& work, unsigned jobs) {
  const std::string file = fileOf(recipe);
  Node root = workflow::readDocument(file), keyed = root;
  workflow::checkFormatVersion(root, formatVersion);
  root.allowKeys({"format-version", "name", "var", "source", "dependencies", "step", "check"});

  Variables own{{"source", work.source}, {"build", work.build}, {"install", work.install}, {"jobs", "1"}};
  expand(keyed, given, own);
  own["jobs"] = std::to_string(jobs);
  Recipe result{.variables = expand(root, given, own)};
  result.name = workflow::fileNameFrom(root.require("name"));
  readSource(root.require("source"), fs::absolute(file).parent_path(), result);
  readSteps(root, keyed, result);
  if (const Node* dependencies = root.find("dependencies"))
    readDependencies(*dependencies, result);
  if (const Node* check = root.find("check"))
    readScope(*check, result.scope);
  return result;
}

} // namespace drywave::provision
