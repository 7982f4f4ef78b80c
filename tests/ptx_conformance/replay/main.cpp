// Runs the conformance set on emulated targets, and compares with what an NVIDIA GPU gave.
#include "differential/random.h"
#include "ptx_conformance/description.h"
#include "ptx_conformance/operands.h"
#include "ptx_conformance/values.h"
#include "replay.h"
#include "support/file.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::conformance {
namespace {

constexpr std::string_view usage = R"(usage: ptx_replay [OPTION...] [GROUP...]

Runs the groups, or all of them, and compares every result with the recording.
  --arch A[,B]  The targets: gfx942, gfx1100 and gfx1201 unless given.
  --only TEXT   Only the forms whose text or section contains this, or that come from this FILE:LINE.
  --part I/N    Of each pattern with many forms, only the Ith of N shares, counted from 0.
  --hip         Translates to HIP source, and compiles that.
  --verbose     Prints every failure and refusal, and how much of each tolerance is used.
  --save DIR    Runs nothing, but writes the forms' PTX, and the inputs and recorded results of the last.
)";

struct Options {
  std::string targets = "gfx942,gfx1100,gfx1201", only, part = "0/1", saveFolder;
  bool verbose = false, throughHip = false;
  std::vector<std::string> groups;
};

Options readOptions(const std::vector<std::string>& arguments) {
  Options options;
  const std::map<std::string, std::string*> valued = {{"--arch", &options.targets},
                                                      {"--only", &options.only},
                                                      {"--part", &options.part},
                                                      {"--save", &options.saveFolder}};
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (const auto found = valued.find(*argument); found != valued.end() && argument + 1 != arguments.end())
      *found->second = *++argument;
    else if (*argument == "--verbose")
      options.verbose = true;
    else if (*argument == "--hip")
      options.throughHip = true;
    else if (argument->starts_with('-'))
      throw invalidInput("{}", usage);
    else
      options.groups.push_back(*argument);
  }
  return options;
}

Forms choose(const std::vector<Form>& candidates, const Recording& recording, const std::string& only) {
  Forms forms;
  for (const Form& form : candidates)
    if ((form.text.contains(only) || form.section->title.contains(only) || form.origin == only) &&
        !recording.of(form).empty())
      forms.push_back(&form);
  return forms;
}

/// The shares are dealt at random, since every Nth form would always have the same last modifier.
Forms shareOf(Forms forms, const std::string& part) {
  constexpr size_t few = 32;
  const std::vector<std::string> numbers = split(part, '/');
  const unsigned count = numbers.size() == 2 ? readSize(numbers[1]).x : 0, index = readSize(numbers[0]).x;
  if (index >= count)
    throw invalidInput("'{}' is not a part such as 0/3", part);
  std::map<std::string, size_t> sizes;
  for (const Form* form : forms)
    ++sizes[form->origin];
  differential::Random random(1);
  std::erase_if(forms, [&](const Form* form) { return sizes[form->origin] > few && random.below(count) != index; });
  return forms;
}

void save(const Forms& forms, const Recording& recording, const std::string& folder) {
  createFolder(folder);
  writeFile(folder + "/forms.ptx", Program(byProgram(forms).back()).text);
  ByteView results = recording.of(*forms.back());
  for (const Operand& operand : forms.back()->operands) {
    const std::string path = fmt::format("{}/{}.bin", folder, operand.name);
    if (operand.role == Operand::Role::Input) {
      writeFile(path, valuesOf(operand).bytes);
    } else if (operand.role == Operand::Role::Result) {
      writeFile(path, results.first(operand.bytes()));
      results = results.subspan(operand.bytes());
    }
  }
}

int run(const Options& options) {
  const Set set = Set::ofCheckout();
  size_t chosen = 0, failed = 0;
  for (const std::string& group : options.groups.empty() ? set.groups() : options.groups) {
    const std::vector<Form> candidates = set.read(group);
    const Recording recording = Recording::read(set.recordingPath(group));
    const Forms forms = shareOf(choose(candidates, recording, options.only), options.part);
    chosen += forms.size();
    if (forms.empty())
      continue;
    if (!options.saveFolder.empty()) {
      save(forms, recording, options.saveFolder);
      continue;
    }
    for (const std::string& target : split(options.targets, ',')) {
      EmulatedGpu gpu(target, options.throughHip);
      const Replay::Tally tally = Replay(gpu, recording, options.verbose).run(forms);
      fmt::print("{} on {}: {} forms match in {} values, {} are refused, {} fail\n", group, target, tally.matching,
                 tally.values, tally.refused, tally.failed);
      failed += tally.failed;
    }
  }
  if (chosen == 0)
    throw invalidInput("no form fits '{}'", options.only);
  return failed == 0 ? 0 : 1;
}

} // namespace
} // namespace drywave::conformance

int main(int count, char** arguments) try {
  using namespace drywave::conformance;
  return run(readOptions({arguments + 1, arguments + count}));
} catch (const std::exception& error) {
  fmt::print(stderr, "ptx_replay: {}\n", error.what());
  return 2;
}
