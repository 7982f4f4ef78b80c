// What drywave costs apart from running waves, as HIP programs see it.
#include "bench/contestant.h"
#include "bench/sections.h"
#include "isa/decoder.h"
#include "object/container.h"
#include "support/file.h"
#include "support/installation.h"
#include "support/process.h"
#include "toolchain/compile.h"

#include <sstream>

namespace drywave::bench {
namespace {

using Figures = std::vector<double>;

/// One of bench/programs. Each checks its own result and prints some figures.
class Program {
public:
  Program(std::string_view name, const Settings& settings)
      : settings_(settings), target_(settings.targetsOr({"gfx942"}).front()),
        path_(toolchain::compileCached(toolchain::Toolchain::find(),
                                       {.sources = {projectFile(fmt::format("bench/programs/{}.hip", name))},
                                        .targets = {target::TargetId::parse(target_)},
                                        .emit = toolchain::Emit::Executable})
                  .path) {}

  /// With the user's cache, unless `cache` names another.
  Figures run(const std::string& engine, const std::string& argument = {}, const std::string& cache = {}) const {
    Command command{{installation::program(), "run", "--arch", target_, "--engine", engine, "--threads",
                     std::to_string(settings_.threads), "--", path_}};
    if (!argument.empty())
      command.arguments.push_back(argument);
    if (!cache.empty())
      command.environment["DRYWAVE_CACHE_DIR"] = cache;

    Figures figures;
    std::istringstream printed(outputOf(command));
    for (double figure = 0; printed >> figure;)
      figures.push_back(figure);
    return figures;
  }

  const std::string& path() const { return path_; }

  unsigned instructionsOfKernel() const {
    const object::CodeObject code = object::readBundles(path_).front().entries.front().open();
    const object::KernelDescriptor& kernel = code.kernels().front().descriptor;
    isa::Decoder decoder(*code.target().target, kernel.waveSize);
    const uint64_t end = kernel.entry + code.functionAt(kernel.entry)->size;
    unsigned count = 0;
    for (uint64_t address = kernel.entry; address < end; ++count)
      address += decoder.decode(code.codeAt(address), address).size;
    return count;
  }

private:
  const Settings& settings_;
  std::string target_, path_;
};

/// The median of each figure that `measure` returns, after a first call to warm up.
Figures medians(const Settings& settings, const std::function<Figures()>& measure) {
  std::vector<Figures> samples(measure().size());
  for (unsigned turn = 0; turn < settings.repeats; ++turn)
    for (size_t i = 0; const double figure : measure())
      samples.at(i++).push_back(figure);
  Figures result(samples.size());
  std::ranges::transform(samples, result.begin(), median);
  return result;
}

void measureStartup(Table& table, const Settings& settings) {
  const Program program("one_kernel", settings);
  const Figures seconds = medians(settings, [&] {
    return Figures{secondsOf([&] { program.run("auto"); }), secondsOf([&] { program.run("auto", "without-hip"); })};
  });
  table.rows.push_back({"A one-kernel program, start to exit", seconds[0] * 1e3, "ms"});
  table.rows.push_back({"The same with no HIP call", seconds[1] * 1e3, "ms"});
}

void measureLaunches(Table& table, const Settings& settings) {
  const Program program("launches", settings);
  const Figures seconds = medians(settings, [&] { return program.run("auto"); });
  table.rows.push_back({"One of 10,000 small launches", seconds.at(0) * 1e6, "us"});
  table.rows.push_back({"The same, waiting for each", seconds.at(1) * 1e6, "us"});
}

void measureCompilation(Table& table, const Settings& settings) {
  const Program program("long_kernel", settings);
  const Figures seconds = medians(settings, [&] {
    const TemporaryFolder cache, otherCache;
    return Figures{program.run("jit", {}, cache.path()).at(0), program.run("jit", {}, cache.path()).at(0),
                   program.run("auto", {}, otherCache.path()).at(0)};
  });
  table.rows.push_back(
      {fmt::format("First launch of {} instructions, `--engine jit`, empty cache", program.instructionsOfKernel()),
       seconds[0] * 1e3, "ms"});
  table.rows.push_back({"The same, cached", seconds[1] * 1e3, "ms"});
  table.rows.push_back({"The same, `--engine auto`, empty cache", seconds[2] * 1e3, "ms"});
}

void measureTranslation(Table& table, const Settings& settings) {
  Settings forGfx950 = settings;
  forGfx950.targets = {"gfx950"};
  const Program program("long_kernel", forGfx950);
  const TemporaryFolder folder;
  const Command command{{installation::program(), "translate", program.path(), "--to", "gfx942", "-o", folder / "out"}};
  const Figures seconds = medians(settings, [&] { return Figures{secondsOf([&] { outputOf(command); })}; });
  table.rows.push_back(
      {fmt::format("`translate` of {} instructions from gfx950 to gfx942", program.instructionsOfKernel()),
       seconds[0] * 1e3, "ms"});
}

void measureGrowth(Table& table, const Settings& settings) {
  const Program program("grid", settings);
  for (const std::string blocks : {"65536", "655360"}) {
    const Figures figures = medians(settings, [&] { return program.run(settings.engine, blocks); });
    table.rows.push_back({fmt::format("A grid of {} blocks", blocks), figures.at(0) * 1e3, "ms"});
    table.rows.push_back({"Its peak memory beyond the program's buffers", figures.at(1) / 1e6, "MB"});
  }
}

} // namespace

Table measureOverheads(const Settings& settings) {
  Table table{"Overheads", "HIP programs under `drywave run`.", {"measure", "value", "unit"}};
  using Measure = std::pair<const char*, void (*)(Table&, const Settings&)>;
  for (const auto& [name, measure] : {Measure{"one_kernel", measureStartup},
                                      {"launches", measureLaunches},
                                      {"long_kernel", measureCompilation},
                                      {"translate", measureTranslation},
                                      {"grid", measureGrowth}})
    if (settings.wants(name))
      measure(table, settings);
  return table;
}

} // namespace drywave::bench
