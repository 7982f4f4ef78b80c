// What `drywave check` costs, in time and in memory.
#include "bench/contestant.h"
#include "bench/sections.h"
#include "support/error.h"

#include <malloc.h>

#include <fstream>

namespace drywave::bench {
namespace {

/// The most memory that this process holds while it makes a contestant and runs it.
double peakBytesOf(const std::function<std::unique_ptr<Contestant>()>& make) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5"; // Starts the peak again from what is held now.
  make()->run();
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (double kibibytes = 0; word == "VmHWM:" && status >> kibibytes)
      return kibibytes * 1024;
  throw unsupported("this system does not tell a process's peak memory");
}

Table::Row measure(const NamedWorkload& named, const Workload& workload, const device::Options& options,
                   unsigned repeats) {
  const auto plain = [&] { return onDrywave(workload, options); };
  const auto checked = [&] { return onDrywave(workload, options, check::ToolSet::all()); };
  Contestants contestants;
  contestants.push_back(plain());
  contestants.push_back(onDrywave(workload, options, {check::Tool::Memory}));
  contestants.push_back(checked());
  const std::vector<double> seconds = race(contestants, repeats);
  contestants.clear();
  const double plainBytes = peakBytesOf(plain);
  return {std::string(named.name), std::string(options.target->name), seconds[0] * 1e3,
          seconds[1] / seconds[0], seconds[2] / seconds[0],           peakBytesOf(checked) / plainBytes};
}

} // namespace

Table measureChecking(const Settings& settings) {
  Table table{
      "Checking",
      "Time and the process's peak memory, as multiples of a plain run's. A finding is an error.",
      {"kernel", "target", "plain ms", "memory tool, time ratio", "all tools, time ratio", "all tools, memory ratio"}};
  for (const NamedWorkload& named : openClWorkloads()) {
    if (!settings.wants(named.name))
      continue;
    const Workload workload = named.create(settings.scale(Scale::Cpu));
    for (const std::string& target : settings.targetsOr({"gfx942", "gfx1100"}))
      table.rows.push_back(measure(named, workload, settings.deviceOptions(target), settings.repeats));
  }
  if (!table.rows.empty())
    addGeometricMeans(table);
  return table;
}

} // namespace drywave::bench
