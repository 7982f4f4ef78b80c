#include "rewrite/instrument/instrument.h"

#include "device/report_parts.h"
#include "device/signature.h"
#include "rewrite/instrument/probe.h"
#include "support/text.h"

#include <fnmatch.h>

#include <map>
#include <set>

namespace drywave::rewrite {
namespace {

bool matches(const std::string& pattern, const isa::Instruction& instruction) {
  return fnmatch(pattern.c_str(), std::string(instruction.mnemonic).c_str(), 0) == 0 ||
         (instruction.partner && matches(pattern, *instruction.partner));
}

/// Leaving aside `entry`, which is before the first instruction only once.
bool isAt(const std::string& place, const Site& site) {
  if (place == "exit")
    return site.instruction().mnemonic.starts_with("s_endpgm");
  if (place == "block")
    return site.function().flow().startsBlock(site.index());
  if (place == "memory")
    return accessesMemory(site.step());
  return place == "all" || matches(place, site.instruction());
}

struct Choice {
  Site* site;
  bool isEntry;
};

std::vector<Choice> chooseSites(Rewriter& rewriter, const InstrumentOptions& options, const Probe& probe) {
  std::set<const object::Kernel*> kernels;
  for (const std::string& name : options.kernels)
    kernels.insert(&device::chooseKernel(rewriter.code(), name));
  const auto isChosen = [&](const Kernel* kernel) { return kernels.contains(&kernel->original()); };
  const bool wantsEntries = std::ranges::count(options.places, "entry") != 0;

  std::vector<Choice> choices;
  for (Function& function : rewriter.functions()) {
    if (!kernels.empty() && !(function.kernel() != nullptr ? isChosen(function.kernel())
                                                           : std::ranges::any_of(function.group().kernels(), isChosen)))
      continue;
    for (Site& site : function.sites()) {
      const bool isPlace =
          std::ranges::any_of(options.places, [&](const std::string& place) { return isAt(place, site); });
      if (probe.suits(site) && (isPlace || (wantsEntries && function.kernel() != nullptr && site.index() == 0)))
        choices.push_back({&site, !isPlace});
    }
  }
  return choices;
}

ProbeDescription::Site describe(const Site& site) {
  const object::CodeObject& code = site.function().rewriter().code();
  const uint64_t address = site.instruction().address;
  const object::Symbol* symbol = code.functionAt(address);
  ProbeDescription::Site description{address, symbol != nullptr ? std::string(symbol->name) : site.function().name(),
                                     site.instruction().text};
  const std::vector<object::SourceLine> source = device::sourceAt(code, address);
  if (const object::SourceLine* line = device::userLineOf(source)) {
    description.file = line->file;
    description.line = line->line;
  }
  return description;
}

} // namespace

Bytes instrument(const object::CodeObject& code, const InstrumentOptions& options) {
  if (ProbeResults::areIn(code))
    throw invalidInput("the code object has probes already; instrument the original");
  const std::unique_ptr<Probe> probe =
      options.probeCode != nullptr ? makeCallingProbe(options) : makeBuiltInProbe(options);
  if (probe == nullptr)
    throw invalidInput("there is no built-in probe {}", options.probe);

  Rewriter rewriter(code, code.target());
  const std::vector<Choice> choices = chooseSites(rewriter, options, *probe);
  if (choices.empty())
    throw invalidInput(
        "no instruction {}is at '{}'; places are entry, exit, block, memory, all, and mnemonics such as 'v_mfma*'",
        options.probe == "memtrace" ? "with an address " : "", join(options.places, ","));

  // Sites are numbered by rising address. Code that two functions share is one site.
  std::map<uint64_t, const Site*> sites;
  std::vector<Group*> groups;
  for (const Choice& choice : choices) {
    sites.try_emplace(choice.site->instruction().address, choice.site);
    if (Group* group = &choice.site->function().group(); std::ranges::find(groups, group) == groups.end())
      groups.push_back(group);
  }
  ProbeDescription description{.probe = options.probeCode != nullptr ? options.title : options.probe,
                               .isBuiltIn = options.probeCode == nullptr,
                               .wordBytes = options.wordBytes};
  for (const auto& [address, site] : sites)
    description.sites.push_back(describe(*site));
  probe->prepare(rewriter, groups, description);
  const std::string json = description.json();
  rewriter.addGlobal(descriptionVariable, json.size(), asBytes(json));

  for (const auto [site, isEntry] : choices) {
    const auto found =
        std::ranges::lower_bound(description.sites, site->instruction().address, {}, &ProbeDescription::Site::address);
    probe->emit(isEntry ? site->function().kernel()->atEntry() : site->before(), found - description.sites.begin());
  }
  return std::move(rewriter).finish();
}

} // namespace drywave::rewrite
