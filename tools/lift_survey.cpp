// Decodes and lifts every function in the given files, and says for each target what fails and why.
//
//     lift_survey /usr/lib/x86_64-linux-gnu/librocrand.so.1 kernels/*.hsaco
#include "isa/decoder.h"
#include "lift/coverage.h"
#include "object/container.h"

#include <map>
#include <set>
#include <unordered_map>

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

/// Judges the code of one target and wave size. Real code repeats itself, so each encoding is judged once.
class Judge {
public:
  Judge(const target::Target& target, unsigned waveSize, Tally& tally)
      : target_(target), waveSize_(waveSize), tally_(tally), decoder_(target, waveSize) {}

  /// Whether all of the function lifts. Nothing after a word that does not decode can be trusted, so that ends it.
  bool judgeFunction(ByteView code, uint64_t address, std::string_view file) {
    bool clean = true;
    // A function that states no size takes in the zeros after it.
    const size_t end = asText(code).find_last_not_of('\0') + 1;
    for (uint64_t offset = 0; offset < end;) {
      const Verdict verdict = judge(code.subspan(offset), address + offset, file);
      ++tally_.instructions;
      ++(verdict.failure != nullptr ? verdict.failure->count : tally_.lifted);
      clean &= verdict.failure == nullptr;
      if (verdict.size == 0)
        break;
      offset += verdict.size;
    }
    return clean;
  }

private:
  struct Verdict {
    uint8_t size = 0;
    Failure* failure = nullptr;
  };

  Verdict judge(ByteView code, uint64_t address, std::string_view file) {
    for (size_t size = 4; size <= std::min(code.size(), sizeof(isa::Words)); size += 4)
      if (const auto known = verdicts_.find(asText(code.first(size))); known != verdicts_.end())
        return known->second;
    try {
      const isa::Instruction instruction = decoder_.decode(code, address);
      tally_.mnemonics.insert(instruction.mnemonic);
      Verdict verdict{instruction.size};
      if (const std::optional<Error> refusal = lift::refusalOf(instruction, target_, waveSize_))
        verdict.failure = &record(std::string(instruction.mnemonic), refusal->what());
      return verdicts_[std::string(asText(code.first(instruction.size)))] = verdict;
    } catch (const Error& error) {
      return {0, &record("(not decoded)", error.within(file).what())};
    }
  }

  Failure& record(const std::string& heading, const std::string& example) {
    return tally_.failures.try_emplace(heading, 0, example).first->second;
  }

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  const target::Target& target_;
  unsigned waveSize_;
  Tally& tally_;
  isa::Decoder decoder_;
  std::unordered_map<std::string, Verdict, Hash, std::equal_to<>> verdicts_;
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
    // Only kernels state a wave size, and the functions that they call share it.
    unsigned waveSize = code.kernels().empty() ? target.defaultWaveSize() : code.kernels()[0].descriptor.waveSize;
    bool clean = true;
    for (const object::Symbol& symbol : code.symbols()) {
      if (!symbol.function || code.functionAt(symbol.address) != &symbol)
        continue;
      if (const object::Kernel* kernel = code.findKernel(symbol.name))
        waveSize = kernel->descriptor.waveSize;
      Judge& judge = judges_.try_emplace({target.name, waveSize}, target, waveSize, tally).first->second;
      const ByteView rest = code.codeAt(symbol.address);
      clean &= judge.judgeFunction(rest.first(std::min(symbol.size, rest.size())), symbol.address, file);
    }
    ++tally.objects;
    tally.cleanObjects += clean ? 1 : 0;
  }

  std::map<std::string_view, Tally> tallies_;
  std::map<std::pair<std::string_view, unsigned>, Judge> judges_;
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
