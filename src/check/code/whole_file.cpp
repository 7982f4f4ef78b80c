#include "check/code/whole_file.h"

#include "check/code/tools.h"
#include "inspect/item.h"
#include "support/parallel.h"

namespace drywave::check {
namespace {

class FileChecker {
public:
  FileChecker(const Options& options, unsigned threads, const Collector::Listener& listener)
      : options_(options), threads_(threads), collector_(options.suppressions, listener) {}

  void check(const inspect::Item& item) {
    if (item.code() == nullptr) {
      report_.omissions.push_back(
          fmt::format("{} in {}: {}", item.entry().targetName, item.place().str(), item.obstacle()));
      return;
    }
    const Reach kernels = checkAll(item, [&](const object::Function& function) {
      return function.kernel != nullptr && options_.chooses(function.name);
    });
    // The rest are called through pointers, or from another code object.
    checkAll(item, [&](const object::Function& function) {
      return function.kernel == nullptr && !kernels.reached.contains(function.address) &&
             (kernels.callsIndirectly || options_.chooses(function.name));
    });
  }

  Report finish() && {
    report_.take(collector_);
    return std::move(report_);
  }

private:
  struct Reach {
    std::set<uint64_t> reached;
    bool callsIndirectly = false;
  };

  /// Findings are collected in the file's order, however the threads have run.
  Reach checkAll(const inspect::Item& item, const std::function<bool(const object::Function&)>& isChosen) {
    std::vector<object::Function> chosen;
    std::ranges::copy_if(item.functions(), std::back_inserter(chosen), isChosen);
    std::vector<CodeFindings> results(chosen.size());
    forEachInParallel(chosen.size(), threads_, [&](size_t index) {
      results[index] = checkFunction(*item.code(), chosen[index], options_.tools);
    });
    Reach reach;
    for (size_t index = 0; index < chosen.size(); ++index) {
      ++(chosen[index].kernel != nullptr ? report_.kernels : report_.functions);
      for (Finding& finding : results[index].findings)
        collector_.add(std::move(finding));
      reach.reached.merge(results[index].reached);
      reach.callsIndirectly |= results[index].callsIndirectly;
    }
    return reach;
  }

  const Options& options_;
  unsigned threads_;
  Collector collector_;
  Report report_{.tools = options_.tools, .isStatic = true};
};

} // namespace

Report checkFile(const std::string& path, const std::vector<std::string>& targets, const Options& options,
                 unsigned threads, const Collector::Listener& listener) {
  FileChecker checker(options, threads, listener);
  inspect::Sieve sieve({.targets = targets});
  inspect::forEachBundle(path, [&](const object::Bundle& bundle, const inspect::Place& place) {
    for (const object::Entry& entry : bundle.entries)
      if (sieve.passes(entry))
        checker.check(inspect::Item(entry, place));
  });
  sieve.checkAllMatched(path);
  return std::move(checker).finish();
}

} // namespace drywave::check
