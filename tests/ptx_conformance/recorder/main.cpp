// Records the conformance set on an NVIDIA GPU. It needs the driver, and ptxas of CUDA 13 in PATH.
#include "cuda.h"
#include "ptx_conformance/comparison.h"
#include "ptx_conformance/description.h"
#include "ptx_conformance/recording.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace drywave::conformance {
namespace {

constexpr std::string_view usage = R"(usage: ptx_recorder [--check] FOLDER [GROUP...]

Runs the groups in FOLDER/forms, or all of them, on the first NVIDIA GPU and writes FOLDER/recordings.
  --check  Only prints how many forms of each pattern ptxas accepts. This needs no GPU.
)";

/// The forms that ptxas finds fault with. Throws unless their patterns allow for that.
std::set<const Form*> rejectedIn(const Program& program) {
  const TemporaryFolder folder;
  writeFile(folder / "forms.ptx", program.text);
  const ProcessResult assembled =
      runProcess({{"ptxas", "-arch=sm_89", "-O0", folder / "forms.ptx", "-o", folder / "forms.cubin"}});
  std::set<const Form*> rejected;
  for (const std::string& message : split(assembled.errors, '\n')) {
    const size_t at = message.find(", line ");
    if (at == std::string::npos || message.contains("; warning") || message.contains("; info"))
      continue;
    const size_t line = std::stoul(message.substr(at + 7));
    const Form* form = program.formAt(line);
    if (form == nullptr || !form->mayBeInvalid)
      throw invalidInput("{}: ptxas rejects '{}'{}", form != nullptr ? form->origin : "a section",
                         split(program.text, '\n').at(line - 1), message.substr(message.find(';', at)));
    rejected.insert(form);
  }
  if (rejected.empty() && !assembled.status.succeeded())
    throw invalidInput("ptxas fails: {}", assembled.errors);
  return rejected;
}

Forms validAmong(const std::vector<Form>& candidates) {
  Forms all, valid;
  for (const Form& form : candidates)
    all.push_back(&form);
  for (Forms forms : byProgram(all)) {
    for (std::set<const Form*> rejected; !(rejected = rejectedIn(Program(forms))).empty();)
      std::erase_if(forms, [&](const Form* form) { return rejected.contains(form); });
    valid.insert(valid.end(), forms.begin(), forms.end());
  }
  return valid;
}

/// A pattern of which nothing is valid has a slip in it.
void reportPatterns(const std::vector<Form>& candidates, const Forms& valid) {
  for (auto first = candidates.begin(); first != candidates.end();) {
    const auto inPattern = [&](const Form& form) { return form.origin == first->origin; };
    const auto end = std::find_if_not(first, candidates.end(), inPattern);
    const auto accepted = std::ranges::count_if(valid, [&](const Form* form) { return inPattern(*form); });
    if (accepted == 0)
      throw invalidInput("{}: ptxas accepts no form of this pattern", first->origin);
    if (first->mayBeInvalid)
      fmt::print("{}: {} of {} are valid\n", first->origin, accepted, end - first);
    first = end;
  }
}

std::vector<Results> runAll(Gpu& gpu, const Forms& forms) {
  std::vector<Results> all;
  for (const Forms& together : byProgram(forms)) {
    const Program program(together);
    gpu.load(program.text);
    for (const Kernel& kernel : program.kernels) {
      try {
        std::ranges::move(kernel.run(gpu), std::back_inserter(all));
      } catch (const Error& error) {
        throw error.within(fmt::format("{} to {}", kernel.forms().front()->origin, kernel.forms().back()->origin));
      }
    }
  }
  return all;
}

std::string assemblerVersion() {
  const std::string text = runProcess({{"ptxas", "--version"}}).output;
  const size_t start = text.find(", V") + 3;
  return text.substr(start, text.find('\n', start) - start);
}

/// Each form runs with and without the driver's optimiser. One whose results differ leans on a race or on something
/// that PTX leaves open, and makes this return false.
bool record(CudaGpu& gpu, const std::vector<Form>& candidates, const Forms& valid, const std::string& path) {
  gpu.optimisation = 4;
  const std::vector<Results> optimised = runAll(gpu, valid);
  gpu.optimisation = 0;
  const std::vector<Results> plain = runAll(gpu, valid);

  Recording recording(gpu.provenance() + fmt::format("ptxas: {}\nrecorder: ptx_recorder 1\n", assemblerVersion()));
  bool steady = true;
  for (size_t index = 0; index < valid.size(); ++index) {
    const Form& form = *valid[index];
    recording.add(form, optimised[index]);
    if (const Comparison comparison = compare(form, optimised[index], plain[index], 1); comparison.wrong != 0) {
      fmt::print("{}: {} values differ without the optimiser: {}\n  {}\n", form.origin, comparison.wrong, form.text,
                 comparison.examples.front());
      steady = false;
    }
  }
  for (const Form& form : candidates)
    recording.add(form, {});
  recording.write(path);
  return steady;
}

int run(std::vector<std::string> arguments) {
  const bool checkOnly = std::erase(arguments, "--check") != 0;
  if (arguments.empty() || arguments.front().starts_with('-')) {
    fmt::print(stderr, "{}", usage);
    return 2;
  }
  const Set set{arguments.front()};
  arguments.erase(arguments.begin());
  std::optional<CudaGpu> gpu;
  if (!checkOnly)
    gpu.emplace();

  bool steady = true;
  for (const std::string& group : arguments.empty() ? set.groups() : arguments) {
    const std::vector<Form> candidates = set.read(group);
    const Forms valid = validAmong(candidates);
    reportPatterns(candidates, valid);
    if (gpu)
      steady &= record(*gpu, candidates, valid, set.recordingPath(group));
    fmt::print("{}: {} forms\n", group, valid.size());
  }
  return steady ? 0 : 1;
}

} // namespace
} // namespace drywave::conformance

int main(int count, char** arguments) try {
  return drywave::conformance::run({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  fmt::print(stderr, "ptx_recorder: {}\n", error.what());
  return 2;
}
