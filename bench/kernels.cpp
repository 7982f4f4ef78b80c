#include "bench/pocl.h"
#include "bench/sections.h"

#include <fmt/core.h>

namespace drywave::bench {
namespace {

Table::Row compare(const NamedWorkload& named, const std::vector<std::string>& targets, const Pocl* pocl,
                   const Settings& settings) {
  const Workload workload = named.create(settings.scale(Scale::Cpu));
  Contestants contestants;
  for (const std::string& target : targets)
    contestants.push_back(onDrywave(workload, settings.deviceOptions(target)));
  if (pocl != nullptr)
    contestants.push_back(pocl->prepare(workload));

  const std::vector<double> seconds = race(contestants, settings.repeats);
  Table::Row row{std::string(named.name), named.size(settings.scale(Scale::Cpu))};
  for (const double each : seconds)
    row.emplace_back(each * 1e3);
  for (size_t i = 0; pocl != nullptr && i < targets.size(); ++i)
    row.emplace_back(seconds[i] / seconds.back());
  return row;
}

} // namespace

Table compareWithPocl(const Settings& settings) {
  const std::vector<std::string> targets = settings.targetsOr({"gfx942", "gfx1100"});
  const auto pocl = settings.alone ? nullptr : std::make_unique<Pocl>(settings.poclPrefix, settings.threads);

  Table table{pocl ? "Time against PoCL" : "Time", pocl ? pocl->version() : "drywave alone.", {"kernel", "size"}};
  for (const std::string& target : targets)
    table.columns.push_back(target + " ms");
  if (pocl) {
    table.columns.emplace_back("PoCL ms");
    for (const std::string& target : targets)
      table.columns.push_back(target + " ratio");
  }
  for (const NamedWorkload& named : openClWorkloads())
    if (settings.wants(named.name))
      table.rows.push_back(compare(named, targets, pocl.get(), settings));
  if (pocl && !table.rows.empty())
    addGeometricMeans(table);
  return table;
}

Table measureThreadScaling(const Settings& settings) {
  Table table{"Two threads against one",
              "Kernels that are bound by arithmetic. The last column is what the machine gives two launches that share "
              "nothing.",
              {"kernel", "target", "one thread ms", "two threads ms", "speed-up", "two separate launches"}};
  for (const NamedWorkload& named : openClWorkloads()) {
    if (settings.kernels.empty() ? !named.computeBound : !settings.wants(named.name))
      continue;
    const Workload workload = named.create(settings.scale(Scale::Cpu));
    for (const std::string& target : settings.targetsOr({"gfx942", "gfx1100"})) {
      Contestants contestants;
      device::Options options = settings.deviceOptions(target);
      const auto withThreads = [&](unsigned threads) {
        options.threads = threads;
        return onDrywave(workload, options);
      };
      contestants.push_back(withThreads(1));
      contestants.push_back(withThreads(2));
      contestants.push_back(sideBySide(withThreads(1), withThreads(1)));
      const std::vector<double> seconds = race(contestants, settings.repeats);
      table.rows.push_back({std::string(named.name), target, seconds[0] * 1e3, seconds[1] * 1e3,
                            seconds[0] / seconds[1], 2 * seconds[0] / seconds[2]});
    }
  }
  return table;
}

} // namespace drywave::bench
