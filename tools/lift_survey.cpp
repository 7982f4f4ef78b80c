// Decodes and lifts every function in the given files, and says for each target what fails and why.
//
//     lift_survey /usr/lib/x86_64-linux-gnu/librocrand.so.1 kernels/*.hsaco
#include "lift/survey.h"
#include "object/container.h"

#include <set>

namespace drywave {
namespace {

struct Failure {
  uint64_t count = 0;
  std::string example;
};

struct Tally {
  uint64_t objects = 0, cleanObjects = 0, instructions = 0, lifted = 0;
  std::set<std::string_view> mnemonics;
  std::map<std::string, Failure> failures;
};

class Survey {
public:
  void add(const std::string& file) {
    for (const object::Bundle& bundle : object::readBundles(file))
      for (const object::Entry& entry : bundle.entries)
        if (entry.target)
          add(entry.open(), file);
  }

  /// Whether everything lifted.
  bool report() const {
    bool clean = true;
    for (const auto& [name, tally] : tallies_) {
      fmt::print("{}: {} of {} instructions lift ({} mnemonics); {} of {} code objects lift whole\n", name,
                 tally.lifted, tally.instructions, tally.mnemonics.size(), tally.cleanObjects, tally.objects);
      for (const auto& [heading, failure] : tally.failures)
        fmt::print("  {:>9} {}: {}\n", failure.count, heading, failure.example);
      clean &= tally.failures.empty();
    }
    return clean;
  }

private:
  void add(const object::CodeObject& code, std::string_view file) {
    const target::Target& target = *code.target().target;
    Tally& tally = tallies_[target.name];
    bool clean = true;
    const auto count = [&](const lift::Surveyor::Verdict& verdict) {
      ++tally.instructions;
      if (!verdict.mnemonic.empty())
        tally.mnemonics.insert(verdict.mnemonic);
      if (!verdict.refusal) {
        ++tally.lifted;
        return;
      }
      clean = false;
      const std::string heading(verdict.mnemonic.empty() ? "(not decoded)" : verdict.mnemonic);
      ++tally.failures.try_emplace(heading, 0, verdict.refusal->within(file).what()).first->second.count;
    };
    for (const object::Function& function : object::functionsOf(code))
      surveyor_.survey(target, function, count);
    ++tally.objects;
    tally.cleanObjects += clean ? 1 : 0;
  }

  std::map<std::string_view, Tally> tallies_;
  lift::Surveyor surveyor_;
};

} // namespace
} // namespace drywave

int main(int count, char** arguments) {
  if (count < 2) {
    fmt::print(stderr, "usage: lift_survey FILE...\n");
    return 2;
  }
  try {
    drywave::Survey survey;
    for (const char* file : std::span(arguments + 1, count - 1))
      survey.add(file);
    return survey.report() ? 0 : 1;
  } catch (const drywave::Error& error) {
    fmt::print(stderr, "lift_survey: {}\n", error.what());
    return 2;
  }
}
