// Reads the log that the instruction tests wrote, and counts each target's implemented mnemonics by their witness.
// Fails if the lifter's table has one that no test ran.
#include "lift/coverage.h"
#include "lift/table.h"
#include "support/file.h"
#include "support/text.h"

#include <map>
#include <set>

namespace drywave {
namespace {

/// The witnesses of each mnemonic that ran.
using Log = std::map<std::string, std::set<std::string>, std::less<>>;

Log readLog(const std::string& path) {
  Log log;
  for (const std::string& line : split(readTextFile(path), '\n'))
    if (const std::vector<std::string> words = split(line, ' '); !line.empty())
      log[words.front()].insert(words.size() > 1 ? words[1] : "own");
  return log;
}

/// A mnemonic with several witnesses counts under the first of these.
constexpr std::array<const char*, 5> columns = {"model", "mpfr", "llvm", "own", "not run"};

void printRow(std::string_view name, const std::vector<std::string_view>& mnemonics, const Log& log,
              std::set<std::string_view>& notRun) {
  std::map<std::string_view, unsigned> counts;
  for (std::string_view mnemonic : mnemonics) {
    const auto found = log.find(mnemonic);
    if (found == log.end()) {
      ++counts[columns.back()];
      notRun.insert(mnemonic);
    } else {
      ++counts[*std::find_if(columns.begin(), columns.end(), [&](const char* c) { return found->second.contains(c); })];
    }
  }
  fmt::print("{:<12}{:>12}", name, mnemonics.size());
  for (const char* column : columns)
    fmt::print("{:>9}", counts[column]);
  fmt::print("\n");
}

int report(const std::string& path) {
  const Log log = readLog(path);
  std::set<std::string_view> notRun;
  fmt::print("{:<12}{:>12}", "target", "implemented");
  for (const char* column : columns)
    fmt::print("{:>9}", column);
  fmt::print("\n");
  for (const char* name :
       {"gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1150", "gfx1201", "gfx1250"}) {
    const lift::Coverage coverage = lift::coverageOf(*target::findTarget(name));
    std::vector<std::string_view> implemented = coverage.exact;
    implemented.insert(implemented.end(), coverage.approximate.begin(), coverage.approximate.end());
    printRow(name, implemented, log, notRun);
  }
  printRow("the table", lift::Table::instance().mnemonics(), log, notRun);
  for (std::string_view mnemonic : notRun)
    fmt::print("no test ran {}\n", mnemonic);
  return notRun.empty() ? 0 : 1;
}

} // namespace
} // namespace drywave

int main(int argc, char** argv) {
  try {
    if (argc != 2)
      throw drywave::invalidInput("usage: count_witnesses LOG");
    return drywave::report(argv[1]);
  } catch (const drywave::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
