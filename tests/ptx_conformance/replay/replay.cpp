// Forms share kernels and modules to save time, yet one that is refused, breaks the compiler or faults must not hide
// the others. Refusals are found by translating each form alone, and anything else by halving the list.
#include "replay.h"

#include "ptx_conformance/comparison.h"
#include "support/text.h"

namespace drywave::conformance {
namespace {

constexpr size_t failuresShown = 2;
/// Enough to single out a few forms. When all are broken, it would take minutes to say so.
constexpr size_t maxHalvings = 24;

} // namespace

Replay::Tally Replay::run(const Forms& forms) {
  for (const Forms& together : byProgram(forms))
    attempt(acceptedAmong(together));
  for (const auto& [origin, count] : failures_)
    if (!verbose_ && count > failuresShown)
      fmt::print("{}: {} forms fail in all\n", origin, count);
  for (const auto& [origin, share] : worstShares_)
    if (verbose_ && share > 0)
      fmt::print("{}: uses up to {:.0f}% of its tolerance\n", origin, share * 100);
  return tally_;
}

Forms Replay::acceptedAmong(const Forms& forms) {
  const auto refusal = [&](const Forms& some) -> std::optional<Error> {
    try {
      gpu_.check(Program(some).text);
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  };
  if (!refusal(forms))
    return forms;
  Forms accepted;
  for (const Form* form : forms) {
    if (const std::optional<Error> error = refusal({form}))
      blame({form}, *error);
    else
      accepted.push_back(form);
  }
  return accepted;
}

void Replay::attempt(const Forms& forms) {
  if (forms.empty())
    return;
  const Program program(forms);
  try {
    gpu_.load(program.text);
  } catch (const Error& error) {
    blame(forms, error);
    return;
  }
  std::vector<std::pair<const Kernel*, Error>> faults;
  for (const Kernel& kernel : program.kernels) {
    try {
      const std::vector<Results> results = kernel.run(gpu_);
      for (size_t index = 0; index < results.size(); ++index)
        judge(*kernel.forms()[index], results[index]);
    } catch (const Error& error) {
      faults.emplace_back(&kernel, error);
    }
  }
  for (const auto& [kernel, error] : faults)
    blame(kernel->forms(), error);
}

void Replay::blame(const Forms& forms, const Error& error) {
  if (forms.size() > 1 && ++halvings_ > maxHalvings) {
    fail(*forms.front(), fmt::format("or one of the next {}: {}", forms.size() - 1, error.what()));
    tally_.failed += forms.size() - 1;
    return;
  }
  if (forms.size() > 1) {
    const size_t before = tally_.failed + tally_.refused;
    const auto middle = forms.begin() + forms.size() / 2;
    attempt({forms.begin(), middle});
    attempt({middle, forms.end()});
    if (tally_.failed + tally_.refused == before)
      fail(*forms.front(), fmt::format("only together with the next {}: {}", forms.size() - 1, error.what()));
    return;
  }
  const Form& form = *forms.front();
  const bool cannotRun = form.usesImages() && !gpu_.target().has(target::Feature::Images);
  if (error.kind() != ErrorKind::Unsupported || !(form.section->optional || cannotRun)) {
    fail(form, error.what());
    return;
  }
  ++tally_.refused;
  if (verbose_)
    print(form, "refused", error.what());
}

void Replay::judge(const Form& form, const Results& results) {
  const Comparison comparison = compare(form, recording_.of(form), results, verbose_ ? 12 : 3);
  worstShares_[form.origin] = std::max(worstShares_[form.origin], comparison.worstShare);
  if (comparison.wrong != 0) {
    fail(form, fmt::format("{} of {} values are wrong\n    {}", comparison.wrong, comparison.values,
                           join(comparison.examples, "\n    ")));
    return;
  }
  ++tally_.matching;
  tally_.values += comparison.values;
}

void Replay::fail(const Form& form, std::string_view reason) {
  ++tally_.failed;
  if (++failures_[form.origin] <= failuresShown || verbose_)
    print(form, "FAILED", reason);
}

void Replay::print(const Form& form, std::string_view verdict, std::string_view reason) const {
  fmt::print("{}: {} on {}: {}\n  {}\n", form.origin, verdict, gpu_.target().name, form.text, reason);
}

} // namespace drywave::conformance
