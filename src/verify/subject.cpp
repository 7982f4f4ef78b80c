#include "verify/subject.h"

#include "support/checksum.h"
#include "support/file.h"
#include "workflow/matrix.h"

#include <algorithm>
#include <set>

namespace drywave::verify {
namespace {

using workflow::BuildInfo;
using workflow::BuiltCandidate;
using workflow::Recipe;

/// A porter's build-info.json does not say which of its keys are axes.
Variant variantByRecipe(const BuildInfo& info, const Recipe& recipe) {
  Variant keys(info.variant.begin(), info.variant.end()), variant;
  keys.emplace("numerics", info.numerics);
  for (const Node& axis : recipe.axes()) {
    if (!keys.contains(axis.key))
      throw invalidInput("its build-info.json has no value for the recipe's axis {}", axis.key);
    variant[axis.key] = recipe.axisValue(axis.key, keys[axis.key]).key;
  }
  return variant;
}

bool isControlByRecipe(const Subject& subject, const Recipe& recipe) {
  return std::ranges::any_of(workflow::selectCombinations(recipe, {}), [&](const workflow::Combination& each) {
    return each.isControl && each.target == subject.target &&
           std::ranges::equal(recipe.axes(), each.values, [&](const Node& axis, const Node* value) {
             return subject.variant.at(axis.key) == value->key;
           });
  });
}

LoadedModule loadModule(const Subject& subject, const workflow::ModuleInfo& module) try {
  const auto bytes = std::make_shared<const Bytes>(readFile(subject.built.pathOf(module.fileName())));
  if (sha256Of(*bytes) != module.sha256)
    throw invalidInput("it has changed since it was built");
  object::CodeObject code(*bytes, bytes);
  if (!subject.target.asDevice().canRun(code.target()))
    throw invalidInput("it is for {}, not {}", code.target().str(), subject.target.str());
  return {module.name, bytes, std::move(code)};
} catch (const Error& error) {
  throw error.within(module.fileName());
}

bool sourcesAgree(const BuildInfo& first, const BuildInfo& second) {
  return std::ranges::all_of(first.sources, [&](const workflow::HashedFile& source) {
    const auto other = std::ranges::find(second.sources, source.name, &workflow::HashedFile::name);
    return other == second.sources.end() || other->sha256 == source.sha256;
  });
}

} // namespace

Subject::Subject(BuiltCandidate candidate, const Recipe& recipe) : built(std::move(candidate)) {
  const BuildInfo& info = built.info;
  const bool isPorters = info.inputHash.empty();
  try {
    target = target::TargetId::parse(info.architecture);
    variant = isPorters ? variantByRecipe(info, recipe) : Variant(info.variant.begin(), info.variant.end());
  } catch (const Error& error) {
    throw error.within(built.folder);
  }
  isControl = isPorters ? isControlByRecipe(*this, recipe) : info.isControl;
}

void Subject::load() {
  if (!modules.empty() || !damage.empty())
    return;
  try {
    damage = built.damage();
    for (const workflow::ModuleInfo& module : built.info.modules)
      if (damage.empty())
        modules.push_back(loadModule(*this, module));
  } catch (const Error& error) {
    damage = error.what();
    modules.clear();
  }
}

Pool::Pool(std::span<const BuiltCandidate> named, const Recipe& recipe) {
  std::set<std::string> folders, parents;
  for (const BuiltCandidate& candidate : named) {
    subjects_.emplace_back(candidate, recipe).isNamed = true;
    folders.insert(candidate.folder);
    parents.insert(candidate.parent());
  }
  for (const std::string& parent : parents) {
    for (const std::string& folder : workflow::candidateFoldersIn(parent)) {
      try {
        if (BuiltCandidate other = BuiltCandidate::read(folder);
            other.info.variables == named.front().info.variables && folders.insert(other.folder).second)
          subjects_.emplace_back(std::move(other), recipe);
      } catch (const Error&) {
        continue; // Nobody asked about it. If it was needed, the report says what is missing.
      }
    }
    if (const std::optional<workflow::LatestBuild> latest = workflow::LatestBuild::read(parent))
      for (Subject& subject : subjects_)
        subject.isLatest |=
            subject.built.parent() == parent && std::ranges::count(latest->candidates, subject.built.name());
  }
}

std::vector<Subject*> Pool::peersOf(const Subject& subject) {
  const auto rank = [&](const Subject& peer) {
    return std::tuple(sourcesAgree(subject.built.info, peer.built.info), peer.isNamed, peer.isLatest);
  };
  std::vector<Subject*> peers;
  std::map<std::pair<std::string, Variant>, size_t> places;
  for (Subject& peer : subjects_) {
    // What an earlier build left may have other flags, so it serves only a candidate that is as old.
    const bool belongs = peer.isNamed || peer.isLatest || (!subject.isLatest && std::get<0>(rank(peer)));
    if (!belongs || peer.isSameAs(subject))
      continue;
    const auto [place, isNew] = places.try_emplace({peer.target.str(), peer.variant}, peers.size());
    if (isNew)
      peers.push_back(&peer);
    else if (rank(peer) > rank(*peers[place->second]))
      peers[place->second] = &peer;
  }
  return peers;
}

} // namespace drywave::verify
