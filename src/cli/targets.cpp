#include "cli/shared_options.h"
#include "cli/subcommand.h"
#include "lift/coverage.h"
#include "support/parallel.h"
#include "support/text.h"
#include "toolchain/capabilities.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace drywave::cli {
namespace {

using Json = nlohmann::ordered_json;
using target::Feature;
using target::Target;

std::vector<unsigned> waveSizesOf(const Target& target) {
  std::vector<unsigned> sizes{32, 64};
  std::erase_if(sizes, [&](unsigned size) { return !target.hasWaveSize(size); });
  return sizes;
}

std::vector<std::string> suffixesOf(const Target& target) {
  std::vector<std::string> suffixes;
  if (target.has(Feature::SramEcc))
    suffixes.emplace_back("sramecc");
  if (target.has(Feature::Xnack))
    suffixes.emplace_back("xnack");
  return suffixes;
}

std::vector<std::string> membersOf(const Target& generic) {
  std::vector<std::string> members;
  for (const Target& target : target::allTargets())
    if (target.generic == generic.name && !target.isGeneric())
      members.emplace_back(target.name);
  return members;
}

Json toJson(const Target& target) {
  Json json{{"name", target.name},
            {"product", target.product.name},
            {"computeUnits", target.product.computeUnits},
            {"waveSizes", waveSizesOf(target)},
            {"lds", target.maxLdsBytes},
            {"suffixes", suffixesOf(target)}};
  if (target.isGeneric())
    json["members"] = membersOf(target);
  return json;
}

Json toJson(const lift::Coverage& coverage) {
  Json unsupported = Json::array();
  for (const auto& [mnemonic, reason] : coverage.unsupported)
    unsupported.push_back({{"mnemonic", mnemonic}, {"reason", reason}});
  return {{"compute", coverage.compute()},
          {"supportedPercent", coverage.supportedPercent()},
          {"exact", coverage.exact},
          {"approximate", coverage.approximate},
          {"unsupported", std::move(unsupported)},
          {"graphics", coverage.graphics},
          {"rayTracing", coverage.rayTracing}};
}

void printTargets(std::span<const Target* const> targets) {
  constexpr std::string_view row = "{:<16} {:<7} {:>7}  {:<15} {}\n";
  fmt::print(row, "Target", "Waves", "LDS", "Suffixes", "Emulates");
  for (const Target* target : targets) {
    std::vector<std::string> waves;
    for (const unsigned size : waveSizesOf(*target))
      waves.push_back(std::to_string(size));
    fmt::print(
        row, target->name, join(waves), fmt::format("{} KiB", target->maxLdsBytes / 1024), join(suffixesOf(*target)),
        target->isGeneric() ? fmt::format("{}; its code runs on {}", target->hardware().name, join(membersOf(*target)))
                            : std::string(target->product.name));
  }
}

void printWrapped(std::span<const lift::Coverage::Gap> gaps) {
  constexpr size_t width = 100;
  std::string line;
  for (const lift::Coverage::Gap& gap : gaps) {
    if (line.size() + gap.mnemonic.size() >= width)
      fmt::print(" {}\n", std::exchange(line, ""));
    line += fmt::format(" {}", gap.mnemonic);
  }
  fmt::print(" {}\n", line);
}

void printCoverage(std::span<const Target* const> targets, std::span<const lift::Coverage> coverages) {
  constexpr std::string_view row = "{:<16} {:>7} {:>6} {:>12} {:>12} {:>10} {:>9} {:>12}\n";
  fmt::print(row, "Target", "Compute", "Exact", "Approximate", "Unsupported", "Supported", "Graphics", "Ray tracing");
  // Most members of a family lack the same instructions, so they share one list.
  std::vector<std::pair<std::vector<std::string>, std::span<const lift::Coverage::Gap>>> lists;
  for (size_t i = 0; i < targets.size(); ++i) {
    const lift::Coverage& coverage = coverages[i];
    fmt::print(row, targets[i]->name, coverage.compute(), coverage.exact.size(), coverage.approximate.size(),
               coverage.unsupported.size(), fmt::format("{:.1f}%", std::floor(coverage.supportedPercent() * 10) / 10),
               coverage.graphics.size(), coverage.rayTracing.size());
    const auto same = std::ranges::find_if(lists, [&](const auto& list) {
      return std::ranges::equal(list.second, coverage.unsupported, {}, &lift::Coverage::Gap::mnemonic,
                                &lift::Coverage::Gap::mnemonic);
    });
    (same != lists.end() ? *same : lists.emplace_back(std::vector<std::string>{}, coverage.unsupported))
        .first.emplace_back(targets[i]->name);
  }
  for (const auto& [names, gaps] : lists) {
    if (!gaps.empty()) {
      fmt::print("\nUnsupported on {}:\n", join(names));
      printWrapped(gaps);
    }
  }
}

class Targets : public Subcommand {
public:
  void declare(Options& options) override {
    options
        .value("--arch", "TARGET[,...]", "Only these targets (default: all)",
               forEachItem([this](auto& name) { targets_.push_back(target::TargetId::parse(name).target); }))
        .repeatable();
    options.flag("--coverage", "Count the mnemonics that run, and list those that do not", coverage_);
    options.flag("--compilable", "Only those that the compiler knows", compilable_);
    declareToolchain(options, toolchainFolder_);
    options.flag("--json", "Print JSON", json_);
  }

  int run() override {
    if (targets_.empty())
      for (const Target& target : target::allTargets())
        targets_.push_back(&target);
    if (compilable_ || !toolchainFolder_.empty())
      keepCompilable();
    const std::vector<lift::Coverage> coverages = coverage_ ? measure() : std::vector<lift::Coverage>{};
    if (json_)
      printJson(coverages);
    else if (coverage_)
      printCoverage(targets_, coverages);
    else
      printTargets(targets_);
    return Success;
  }

private:
  void keepCompilable() {
    const toolchain::Toolchain toolchain = toolchain::Toolchain::find(toolchainFolder_);
    const std::vector<const Target*> known = toolchain::compilableTargets(toolchain);
    std::erase_if(targets_, [&](const Target* target) { return std::ranges::find(known, target) == known.end(); });
    compiler_ = toolchain.compiler;
  }

  std::vector<lift::Coverage> measure() const {
    std::vector<lift::Coverage> coverages(targets_.size());
    forEachInParallel(targets_.size(), 0, [&](size_t i) { coverages[i] = lift::coverageOf(*targets_[i]); });
    return coverages;
  }

  void printJson(std::span<const lift::Coverage> coverages) const {
    Json list = Json::array();
    for (size_t i = 0; i < targets_.size(); ++i) {
      list.push_back(toJson(*targets_[i]));
      if (coverage_)
        list.back()["coverage"] = toJson(coverages[i]);
    }
    Json report{{"targets", std::move(list)}};
    if (!compiler_.empty())
      report["compiler"] = compiler_;
    fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
  }

  std::vector<const Target*> targets_;
  std::string toolchainFolder_, compiler_;
  bool coverage_ = false;
  bool compilable_ = false;
  bool json_ = false;
};

const Registration<Targets> targetsCommand({
    .name = "targets",
    .summary = "List the GPUs that drywave emulates, and how much of each instruction set runs",
    .example = "drywave targets\n"
               "drywave targets --coverage --arch gfx942,gfx1201",
});

} // namespace
} // namespace drywave::cli
