#include "cli/filter_options.h"
#include "cli/subcommand.h"
#include "inspect/comparison.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::cli {
namespace {

class Diff : public Subcommand {
public:
  void declare(Options& options) override {
    options.positional("OLD", "A file that holds code objects, or a candidate's folder", storeIn(old_)).required();
    options.positional("NEW", "Another", storeIn(new_)).required();
    declareFilter(options, filter_);
    options
        .value("--fail-on", "GATE[,...]", "Exit with 1 if a kernel is worse in: " + join(inspect::gateNames()),
               forEachItem([this](auto& name) { addGate(name); }))
        .repeatable();
    options.flag("--json", "Print JSON", json_);
  }

  int run() override {
    inspect::Sieve sieve(filter_);
    const auto before = inspect::Snapshot::take(old_, sieve), after = inspect::Snapshot::take(new_, sieve);
    sieve.checkAllMatched(old_ + " or " + new_);
    const inspect::Comparison comparison = inspect::compare(before, after, gates_);
    json_ ? inspect::printJson(comparison) : inspect::printText(comparison);
    if (comparison.failures() != 0)
      return Failure;
    if (!gates_.empty() && comparison.kernelsThatAre("same") + comparison.kernelsThatAre("changed") == 0)
      throw unsupported("nothing was checked: {} and {} have no kernel in common", old_, new_);
    return Success;
  }

private:
  void addGate(const std::string& name) {
    const std::vector<std::string> known = inspect::gateNames();
    if (std::ranges::find(known, name) == known.end())
      throw invalidInput("'{}' is none of {}{}", name, join(known), didYouMean(name, known));
    gates_.push_back(name);
  }

  std::string old_, new_;
  inspect::Filter filter_;
  std::vector<std::string> gates_;
  bool json_ = false;
};

const Registration<Diff> diffCommand({
    .name = "diff",
    .summary = "Compare two files or candidates kernel by kernel",
    .example = "drywave diff before.hsaco after.hsaco\n"
               "drywave diff out/gfx1101-native-3fa9c1d2 out/gfx1101-lds-81c07e55 --fail-on spills,occupancy",
});

} // namespace
} // namespace drywave::cli
