// Weakens each wait of the first kernel of some code objects in turn, and counts how often `wait` notices:
//
//     weaken_waits [--keep FOLDER] FILE...
//
// Each counter of each wait makes two mutants: one that waits for an instruction less, and one that does not wait.
// Those that survive are listed, and with --keep written to the folder, for the tools that need a launch.
#include "check/code/tools.h"
#include "isa/counters.h"
#include "support/error.h"
#include "support/file.h"

#include <bit>
#include <cstring>
#include <filesystem>

using namespace drywave;

namespace {

enum Weakening : uint8_t { ByOne, Removed };
constexpr std::array weakeningNames{"by-one", "removed"};

struct Tally {
  unsigned mutants = 0, certain = 0, possible = 0;
};

isa::Counter counterOf(isa::Wait wait) { return static_cast<isa::Counter>(std::countr_zero(wait.counters)); }

/// The operand, as like the old one as can be, with which the instruction's wait number `which` is weaker.
uint16_t weakened(isa::Instruction instruction, unsigned which, Weakening how, const target::Target& target) {
  std::vector<std::pair<uint32_t, uint32_t>> wanted;
  const auto waits = isa::waitsOf(instruction, target);
  for (unsigned index = 0; index < waits.size(); ++index) {
    const uint32_t count = waits[index].outstanding + (index == which ? 1 : 0);
    if (index != which || (how == ByOne && count < isa::capacityOf(counterOf(waits[index]), target)))
      wanted.emplace_back(waits[index].counters, count);
  }
  int64_t& operand = instruction.operands.back().value;
  const auto old = static_cast<uint16_t>(operand);
  for (uint32_t change = 1; change <= UINT16_MAX; ++change) {
    operand = old ^ change;
    if (std::ranges::equal(isa::waitsOf(instruction, target), wanted, {},
                           [](isa::Wait wait) { return std::pair(wait.counters, wait.outstanding); }))
      return static_cast<uint16_t>(operand);
  }
  return old;
}

/// How many findings are certain, and how many possible.
std::pair<size_t, size_t> findingsIn(const Bytes& file) {
  const object::CodeObject code(file, nullptr);
  const auto findings = check::checkFunction(code, object::functionsOf(code).front(), {check::Tool::Wait}).findings;
  const size_t possible = std::ranges::count(findings, true, &check::Finding::possible);
  return {findings.size() - possible, possible};
}

void mutate(const std::filesystem::path& path, const std::string& keep, std::array<Tally, 2>& tallies) {
  const Bytes file = readFile(path);
  const object::CodeObject code(file, nullptr);
  const check::Functions functions(code, object::functionsOf(code).at(0));
  const auto before = findingsIn(file);
  for (const isa::Step& step : functions.root().steps()) {
    const isa::Instruction& instruction = step.instruction;
    const auto waits = isa::waitsOf(instruction, functions.target());
    for (unsigned which = 0; which < waits.size(); ++which)
      for (const Weakening how : {ByOne, Removed}) {
        Bytes mutant = file;
        const uint16_t operand = weakened(instruction, which, how, functions.target());
        std::memcpy(&mutant[code.codeAt(instruction.address).data() - file.data()], &operand, sizeof(operand));
        const auto [certain, possible] = findingsIn(mutant);
        ++tallies[how].mutants;
        if (certain > before.first || possible > before.second)
          ++(certain > before.first ? tallies[how].certain : tallies[how].possible);
        if (certain > before.first)
          continue;
        const std::string name =
            fmt::format("{}.{:x}.{}.{}", path.stem().string(), instruction.address, which, weakeningNames[how]);
        fmt::print("{} {}: {}\n", possible > before.second ? "possible" : "survives", name,
                   isa::waitInstruction(counterOf(waits[which]), waits[which].outstanding, functions.target()));
        if (!keep.empty())
          writeFile(fmt::format("{}/{}.hsaco", keep, name), mutant);
      }
  }
}

} // namespace

int main(int argc, char** argv) try {
  std::span files(argv + 1, argv + argc);
  std::string keep;
  if (files.size() > 1 && std::string_view(files[0]) == "--keep") {
    keep = files[1];
    createFolder(keep);
    files = files.subspan(2);
  }
  if (files.empty())
    throw invalidInput("usage: weaken_waits [--keep FOLDER] FILE...");
  std::array<Tally, 2> tallies;
  for (const char* file : files)
    mutate(file, keep, tallies);
  for (const Weakening how : {ByOne, Removed})
    fmt::print("{}: {} mutants, {} found, {} more found as possible\n", weakeningNames[how], tallies[how].mutants,
               tallies[how].certain, tallies[how].possible);
  return 0;
} catch (const Error& error) {
  fmt::print(stderr, "weaken_waits: {}\n", error.what());
  return 2;
}
