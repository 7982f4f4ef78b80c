#include "verify/trials.h"

#include <algorithm>

namespace drywave::verify {
namespace {

Subject* firstThat(const std::vector<Subject*>& subjects, const std::function<bool(const Subject&)>& fits) {
  const auto found = std::ranges::find_if(subjects, [&](const Subject* subject) { return fits(*subject); });
  return found != subjects.end() ? *found : nullptr;
}

Subject* findVariant(const std::vector<Subject*>& subjects, const target::TargetId& target, const Variant& variant) {
  return firstThat(subjects, [&](const Subject& each) { return each.target == target && each.variant == variant; });
}

Subject* findControl(const std::vector<Subject*>& subjects, const target::TargetId& target) {
  return firstThat(subjects, [&](const Subject& each) { return each.target == target && each.isControl; });
}

/// The same variant on that target or, if it was not built there, the control.
Subject* findLike(const std::vector<Subject*>& subjects, const target::TargetId& target, const Variant& variant) {
  Subject* same = findVariant(subjects, target, variant);
  return same != nullptr ? same : findControl(subjects, target);
}

std::string describeReference(const Subject& subject, const Expectation& expectation) {
  std::string text = expectation.variant.empty() ? "the control" : "the variant with";
  for (const auto& [axis, value] : expectation.variant)
    text += fmt::format(" {}={}", axis, value);
  return fmt::format("{} for {}", text, expectation.target.value_or(subject.target).str());
}

/// Whether the buffer is compared with something that the candidate's own code had no part in.
bool hasOwnEvidence(const Trial& trial, size_t buffer) {
  return std::ranges::any_of(trial.checks, [&](const Check& check) {
    return check.expectation->buffer == buffer &&
           (check.isAgainstFile() || (check.reference != nullptr && !trial.hasSameCodeAs(*check.reference)));
  });
}

} // namespace

bool Trial::follows(const Trial& other, size_t buffer) const {
  return std::ranges::any_of(
      checks, [&](const Check& check) { return check.reference == &other && check.expectation->buffer == buffer; });
}

std::string Trials::whyExcluded(const Subject& subject, const Case& testCase) {
  if (!testCase.condition.holdsFor(subject.target, subject.variant))
    return "it is for other targets or variants";
  // Only a module that was left out excuses a missing kernel. One that an #ifdef has dropped is a failure.
  for (const workflow::Module& module : recipe_.modules) {
    if (std::ranges::count(subject.built.info.modules, module.name, &workflow::ModuleInfo::name) != 0)
      continue;
    const auto holds = [&](const std::string& kernel) {
      return module.isFor(kernel) || std::ranges::any_of(pool_.peersOf(subject), [&](Subject* peer) {
               peer->load();
               return std::ranges::count(modulesWith(kernel, *peer), module.name, &LoadedModule::name) != 0;
             });
    };
    for (const Step& step : testCase.steps)
      if (step.module.empty() ? modulesWith(step.kernel, subject).empty() && holds(step.kernel)
                              : step.module == module.name)
        return fmt::format("the candidate has no module {}", module.name);
  }
  return {};
}

Trial& Trials::trialOf(Subject& subject, const Case& testCase) {
  const auto [place, isNew] = trials_.try_emplace({&subject, &testCase}, Trial{subject, testCase});
  Trial& trial = place->second;
  if (!isNew)
    return trial;
  subject.load();
  trial.refusal = subject.damage;
  if (trial.refusal.empty())
    trial.exclusion = whyExcluded(subject, testCase);
  if (!trial.exclusion.empty())
    return trial;
  try {
    if (trial.refusal.empty())
      trial.binding.emplace(testCase, subject);
  } catch (const Error& error) {
    trial.refusal = error.what();
  }

  for (const Expectation& fallback : testCase.defaults) {
    const size_t before = trial.checks.size();
    for (const Expectation& expectation : testCase.expectations)
      if (expectation.buffer == fallback.buffer && expectation.condition.holdsFor(subject.target, subject.variant))
        trial.checks.push_back(checkOf(trial, expectation));
    if (trial.checks.size() == before)
      trial.checks.push_back(checkOf(trial, fallback));
  }
  return trial;
}

Subject* Trials::findReference(Subject& subject, const Expectation& expectation) {
  std::vector<Subject*> subjects = pool_.peersOf(subject);
  subjects.insert(subjects.begin(), &subject);
  if (expectation.variant.empty())
    return expectation.target ? findLike(subjects, *expectation.target, subject.variant)
                              : findControl(subjects, subject.target);
  Variant variant = expectation.variant;
  variant.insert(subject.variant.begin(), subject.variant.end());
  return findVariant(subjects, expectation.target.value_or(subject.target), variant);
}

Check Trials::checkOf(Trial& trial, const Expectation& expectation) {
  if (!expectation.files.empty())
    return {&expectation};
  Subject* subject = findReference(trial.subject, expectation);
  if (subject == nullptr)
    return {&expectation, nullptr,
            describeReference(trial.subject, expectation) + " is not among the candidates; build it too"};
  Trial& reference = trialOf(*subject, trial.testCase);
  if (!reference.exclusion.empty())
    return {&expectation, nullptr, fmt::format("its reference, {}, does not run this case", subject->label())};
  return {&expectation, &reference};
}

void Trials::need(Trial& trial) {
  if (!trial.binding || std::exchange(trial.isNeeded, true))
    return;
  needed_.push_back(&trial);
  for (const Check& check : trial.checks)
    if (check.reference != nullptr)
      need(*check.reference);
}

void Trials::findFollowers(Trial& trial) {
  if (!trial.followers.empty())
    return;
  for (Subject* peer : pool_.peersOf(trial.subject))
    if (Trial& other = trialOf(*peer, trial.testCase);
        std::ranges::count(other.checks, &trial, &Check::reference) != 0) {
      trial.followers.push_back(&other);
      need(other);
    }
}

void Trials::findTwins(Trial& trial) {
  const std::vector<Subject*> peers = pool_.peersOf(trial.subject);
  for (Subject* peer : peers) {
    if (peer->target == trial.subject.target || peer != findLike(peers, peer->target, trial.subject.variant))
      continue;
    if (Trial& twin = trialOf(*peer, trial.testCase); twin.binding) {
      trial.twins.push_back(&twin);
      need(twin);
      findFollowers(twin);
    }
  }
}

void Trials::findWitnesses(Trial& trial) {
  if (!trial.binding || !witnessed_.insert(&trial).second)
    return;
  for (const Check& check : trial.checks) {
    const size_t buffer = check.expectation->buffer;
    if (check.reference == nullptr || hasOwnEvidence(trial, buffer))
      continue;
    if (check.reference != &trial) {
      findWitnesses(*check.reference); // It has the same code, so whoever speaks for it speaks for both.
      continue;
    }
    findFollowers(trial);
    if (trial.twins.empty() && std::ranges::none_of(trial.followers, [&](const Trial* follower) {
          return follower->follows(trial, buffer) && !follower->hasSameCodeAs(trial);
        }))
      findTwins(trial);
  }
}

Trial& Trials::plan(Subject& subject, const Case& testCase) {
  Trial& trial = trialOf(subject, testCase);
  need(trial);
  findWitnesses(trial);
  return trial;
}

} // namespace drywave::verify
