#include "package/choice.h"

#include "support/text.h"

#include <algorithm>
#include <functional>
#include <set>

namespace drywave::package {
namespace {

using Candidates = std::vector<const PackedCandidate*>;
using Values = std::map<std::string, std::string>;

/// Porters' files state `numerics` whether or not it is an axis.
Values valuesOf(const PackedCandidate& candidate) {
  Values values(candidate.info.variant.begin(), candidate.info.variant.end());
  if (!candidate.info.numerics.empty())
    values.emplace("numerics", candidate.info.numerics);
  return values;
}

std::string namesOf(const Candidates& candidates) {
  Strings names;
  for (const PackedCandidate* candidate : candidates)
    names.push_back(candidate->name);
  return join(names);
}

/// Keeps those that pass the test, unless none does.
bool narrow(Candidates& candidates, const auto& test) {
  if (std::ranges::none_of(candidates, test))
    return false;
  std::erase_if(candidates, std::not_fn(test));
  return true;
}

bool narrow(Candidates& candidates, const std::string& axis, const std::string& value) {
  return narrow(candidates, [&](const PackedCandidate* each) { return valuesOf(*each)[axis] == value; });
}

void checkIsOffered(const Package& package, const std::string& axis, const std::string& value) {
  std::set<std::string> axes, values;
  for (const PackedCandidate& candidate : package.candidates)
    for (const auto& [itsAxis, itsValue] : valuesOf(candidate)) {
      axes.insert(itsAxis);
      if (itsAxis == axis)
        values.insert(itsValue);
    }
  if (values.empty())
    throw invalidInput("--set: the package has no axis '{}'{}", axis,
                       didYouMean(axis, Strings(axes.begin(), axes.end())));
  if (!values.contains(value))
    throw invalidInput("--set: no candidate has {}={}; the package has {}", axis, value,
                       join(Strings(values.begin(), values.end())));
}

std::map<std::string, Candidates> byTarget(const Package& package) {
  std::map<std::string, Candidates> groups;
  for (const PackedCandidate& candidate : package.candidates)
    groups[candidate.targetFolder()].push_back(&candidate);
  return groups;
}

/// Code for the very target comes first, and code for a generic one last.
Candidates loadableBy(const Package& package, const target::TargetId& device) {
  const auto targetOf = [](const PackedCandidate* each) { return target::TargetId::tryParse(each->info.architecture); };
  Candidates candidates;
  Strings targets;
  for (const auto& [folder, group] : byTarget(package)) {
    candidates.insert(candidates.end(), group.begin(), group.end());
    targets.push_back(group.front()->info.architecture);
  }
  if (!narrow(candidates, [&](auto* each) { return targetOf(each) == device; }) &&
      !narrow(candidates, [&](auto* each) { return targetOf(each) && device.canRun(*targetOf(each)); }))
    throw invalidInput("the package has nothing for {}, only for {}", device.str(), join(targets));
  narrow(candidates, [&](auto* each) { return !(*targetOf(each))->isGeneric(); });
  if (std::ranges::any_of(candidates, [&](auto* each) { return targetOf(each) != targetOf(candidates.front()); }))
    throw invalidInput("{} fits several of {}; give --arch its suffixes", device.str(), join(targets));
  return candidates;
}

void chooseAmong(Candidates candidates, const Wishes& wishes, Choice& choice) {
  const BuildInfo& any = candidates.front()->info;
  auto preferred = any.defaultVariant;
  for (const PackedCandidate* candidate : candidates)
    if (candidate->info.isControl)
      preferred.insert(preferred.end(), candidate->info.variant.begin(), candidate->info.variant.end());

  for (const auto& [axis, value] : wishes.values) {
    if (narrow(candidates, axis, value))
      continue;
    const std::string lack = fmt::format("{} has no candidate left with {}={}", any.architecture, axis, value);
    if (wishes.device)
      throw invalidInput("{}; it has {}", lack, namesOf(candidates));
    choice.notes.push_back(lack + ", and takes its default");
  }
  for (const auto& [axis, value] : preferred)
    narrow(candidates, axis, value);
  narrow(candidates, [](const PackedCandidate* each) { return !each->info.experimental; });
  if (candidates.size() > 1)
    throw invalidInput("{} has no default among {}; choose with --set AXIS=VALUE", any.architecture,
                       namesOf(candidates));
  choice.candidates.push_back(candidates.front());
}

} // namespace

Choice choose(const Package& package, const Wishes& wishes) {
  for (const auto& [axis, value] : wishes.values)
    checkIsOffered(package, axis, value);
  Choice choice;
  if (wishes.device)
    chooseAmong(loadableBy(package, *wishes.device), wishes, choice);
  else
    for (const auto& [folder, candidates] : byTarget(package))
      chooseAmong(candidates, wishes, choice);
  return choice;
}

} // namespace drywave::package
