#include "inspect/inspection.h"

#include <algorithm>

namespace drywave::inspect {
namespace {

class Inspection {
public:
  Inspection(const Request& request, Report& report)
      : request_(request), report_(report), sieve_({.kernels = request.kernels}) {}

  Summary run() && {
    const NvidiaCode nvidia(request_.file);
    const unsigned bundles = forEachBundle(
        request_.file, [&](const object::Bundle& bundle, const Place& place) { addBundle(bundle, place); },
        nvidia.absenceOfBundles());
    if (!request_.device)
      for (const object::NvidiaModule& module : nvidia.modules())
        addModule(nvidia.open(module, bundles));
    else if (bundles == 0)
      summary_.loadProblems.push_back({{1}, "it is NVIDIA's code; 'drywave compile' makes a code object of its PTX"});
    if (summary_.loads()) // Otherwise the kernel may well be in what does not load.
      sieve_.checkAllMatched(request_.file);
    report_.finish(summary_);
    return std::move(summary_);
  }

private:
  void addBundle(const object::Bundle& bundle, const Place& place) {
    ++summary_.bundles;
    if (!request_.device) {
      for (const object::Entry& entry : bundle.entries)
        addItem({entry, place});
    } else if (const object::Entry* entry = bundle.select(*request_.device)) {
      const Item item(*entry, place);
      if (std::string reason = whyNotLoadable(item); !reason.empty())
        summary_.loadProblems.push_back({place, std::move(reason)});
      addItem(item);
    } else {
      summary_.loadProblems.push_back({place, whyNoneSuits(bundle, *request_.device)});
    }
  }

  void addItem(const Item& item) {
    std::vector<Row> rows;
    for (const object::Function* function : sieve_.chosenFrom(item))
      rows.push_back({*function, figuresOf(item, *function)});
    if (rows.empty() && sieve_.namesKernels())
      return;
    ++summary_.objects;
    kernelsOf(item.entry().targetName) +=
        std::ranges::count_if(rows, [](const Row& row) { return row.function.kernel != nullptr; });
    if (request_.runnable)
      examine(item, rows);
    report_.add(item, rows);
  }

  void addModule(const NvidiaItem& item) {
    summary_.bundles = item.place.bundle;
    const std::vector<std::string> kernels = sieve_.chosenFrom(item);
    if (kernels.empty() && sieve_.namesKernels())
      return;
    ++summary_.objects;
    const std::string target = fmt::format("{} ({})", item.module.architecture(), nameOf(item.module.kind));
    kernelsOf(target) += kernels.size();
    if (request_.runnable)
      leaveAside(target);
    report_.add(item, kernels);
  }

  void leaveAside(const std::string& target) {
    if (std::ranges::count(summary_.unexaminedTargets, target) == 0)
      summary_.unexaminedTargets.push_back(target);
  }

  uint64_t& kernelsOf(const std::string& target) {
    for (auto& [name, kernels] : summary_.kernelsByTarget)
      if (name == target)
        return kernels;
    return summary_.kernelsByTarget.emplace_back(target, 0).second;
  }

  void examine(const Item& item, std::span<Row> rows) {
    if (item.code() == nullptr) {
      leaveAside(item.entry().targetName);
      return;
    }
    Examiner examiner(item, surveyor_);
    for (Row& row : rows) {
      if (row.function.kernel == nullptr)
        continue;
      row.refusals = examiner.refusalsOf(row.function);
      ++summary_.examined;
      summary_.refused += row.refusals->empty() ? 0 : 1;
      for (const Refusal& refusal : *row.refusals)
        ++summary_.kernelsBySubject[refusal.subject];
    }
  }

  const Request& request_;
  Report& report_;
  Sieve sieve_;
  lift::Surveyor surveyor_;
  Summary summary_;
};

} // namespace

Summary inspect(const Request& request, Report& report) { return Inspection(request, report).run(); }

} // namespace drywave::inspect
