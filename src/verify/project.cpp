#include "verify/project.h"

#include "support/checksum.h"
#include "support/file.h"

#include <algorithm>
#include <filesystem>

namespace drywave::verify {
namespace {

namespace fs = std::filesystem;
using workflow::BuiltCandidate;

std::string recipeOf(const BuiltCandidate& candidate) {
  const std::optional<workflow::LatestBuild> latest = workflow::LatestBuild::read(candidate.parent());
  if (latest && isFile(latest->recipe))
    return latest->recipe;
  if (!latest && isFile("drywave.toml"))
    return "drywave.toml";
  throw invalidInput("{}; name the recipe with --recipe",
                     latest ? fmt::format("{} was built from {}, which is gone", candidate.name(), latest->recipe)
                            : fmt::format("nothing says what {} was built from", candidate.name()));
}

} // namespace

Project::Project(const std::string& recipePath, std::span<const BuiltCandidate> named)
    : recipe(workflow::Recipe::read(
          recipePath, workflow::stillDeclared(named.front().info.variables, workflow::readDocument(recipePath)))),
      files(recipe.folder), suite(Suite::read(recipe, files)), pool(named, recipe), trials(pool, recipe) {}

void Project::plan(const Strings& chosenCases) {
  for (Subject& subject : pool.subjects())
    if (subject.isJudged)
      subject.load();
  for (const Case& testCase : suite.cases) {
    if (!chosenCases.empty() && std::ranges::count(chosenCases, testCase.name) == 0)
      continue;
    std::string refusal;
    bool fitsOne = false;
    for (Subject& subject : pool.subjects()) {
      if (!subject.isJudged)
        continue;
      const Trial& trial = trials.plan(subject, testCase);
      trialsBySubject[&subject].push_back(&trial);
      fitsOne |= trial.binding.has_value();
      if (refusal.empty() && subject.damage.empty())
        refusal = trial.refusal;
    }
    if (!fitsOne && !refusal.empty())
      throw invalidInput("{}", refusal);
  }
}

Strings Project::staleSources() {
  std::map<std::string, std::set<std::string>> hashes;
  for (const Subject& subject : pool.subjects())
    for (const workflow::HashedFile& source : subject.built.info.sources)
      if (subject.isJudged && subject.isLatest)
        hashes[source.name].insert(source.sha256);
  Strings messages;
  for (const auto& [name, built] : hashes)
    if (const std::string path = fs::path(recipe.folder) / name;
        isFile(path) && !built.contains(sha256Of(readFile(path))))
      messages.push_back(
          fmt::format("{} has been edited since the latest build, and what is verified is the old code", name));
  return messages;
}

std::list<Project> openProjects(const std::vector<BuiltCandidate>& candidates, const std::string& recipe) {
  std::map<std::pair<std::string, workflow::Variables>, std::vector<BuiltCandidate>> groups;
  for (const BuiltCandidate& candidate : candidates)
    groups[{recipe.empty() ? recipeOf(candidate) : workflow::recipeFileAt(recipe), candidate.info.variables}].push_back(
        candidate);
  std::list<Project> projects;
  for (const auto& [key, named] : groups)
    projects.emplace_back(key.first, named);
  return projects;
}

} // namespace drywave::verify
