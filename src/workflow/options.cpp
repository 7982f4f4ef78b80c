#include "workflow/options.h"

#include "object/occupancy.h"
#include "workflow/names.h"

#include <algorithm>

namespace drywave::workflow {
namespace {

using object::CodeObject;
using object::Kernel;
using target::Target;

/// An option with a few values, each of which stands for some flags.
struct ChoiceKind {
  std::string key;
  std::map<std::string, Strings> flags;
  /// The value as a built kernel shows it, where it does.
  std::string (*observe)(const CodeObject&, const Kernel&) = nullptr;
  /// The one value that a target has no choice about, if so.
  std::string (*fixedOn)(const Target&) = nullptr;
};

bool hasWorkgroupProcessors(const Target& target) {
  return target.generation != target::Generation::Gfx9 && target.generation != target::Generation::Gfx1250;
}

const std::vector<ChoiceKind> choiceKinds{
    {"wave-size",
     {{"32", {"-mno-wavefrontsize64"}}, {"64", {"-mwavefrontsize64"}}},
     [](const CodeObject&, const Kernel& kernel) { return std::to_string(kernel.descriptor.waveSize); },
     [](const Target& target) {
       return target.hasWaveSize(32) && target.hasWaveSize(64) ? "" : std::to_string(target.defaultWaveSize());
     }},
    {"cu-mode",
     {{"true", {"-mcumode"}}, {"false", {"-mno-cumode"}}},
     [](const CodeObject& code, const Kernel& kernel) {
       const bool staysOnOneUnit = object::placementOf(code, kernel) == object::Placement::ComputeUnit;
       return fmt::format("{}", staysOnOneUnit || !hasWorkgroupProcessors(*code.target().target));
     },
     [](const Target& target) -> std::string { return hasWorkgroupProcessors(target) ? "" : "true"; }},
    {"denormals",
     {{"keep", {"-fno-gpu-flush-denormals-to-zero"}},
      {"flush", {"-fgpu-flush-denormals-to-zero", "-cl-denorms-are-zero"}}},
     [](const CodeObject&, const Kernel& kernel) -> std::string {
       constexpr unsigned f32Denormals = 0x30;
       return (kernel.descriptor.floatMode & f32Denormals) == f32Denormals ? "keep" : "flush";
     }},
    {"contraction", {{"off", {"-ffp-contract=off"}}, {"on", {"-ffp-contract=on"}}, {"fast", {"-ffp-contract=fast"}}}},
    {"code-object-version",
     {{"4", {"-mcode-object-version=4"}}, {"5", {"-mcode-object-version=5"}}, {"6", {"-mcode-object-version=6"}}},
     [](const CodeObject& code, const Kernel&) { return std::to_string(code.version()); },
     [](const Target& target) -> std::string { return target.isGeneric() ? "6" : ""; }},
    {"header-free", {{"true", {"-nogpuinc", "-nogpulib"}}, {"false", {}}}},
};

std::string choose(const ChoiceKind& kind, const Node& entry) {
  if (kind.flags.contains(entry.text))
    return entry.text;
  std::string values;
  for (const auto& [value, flags] : kind.flags)
    values += (values.empty() ? "" : ", ") + value;
  throw entry.error("'{}' is not one of {}", entry.text, values);
}

std::string macroName(const Node& define) {
  std::string name = define.string().substr(0, define.text.find_first_of("=("));
  if (name.empty() || name.find_first_of("- ") != std::string::npos)
    throw define.error("'{}' is not NAME or NAME=VALUE", define.text);
  return name;
}

std::string sidecarName(const Node& capability) {
  std::string name = fileNameFrom(capability);
  for (const char* taken : {".hsaco", ".s", ".log", ".json"})
    if (name.ends_with(taken))
      throw capability.error("names that end in {} are kept for a candidate's own files", taken);
  return name;
}

} // namespace

Strings Options::keys() {
  Strings keys{"flags", "defines", "include", "capabilities", "source-manifest", "use-original", "sycl"};
  for (const ChoiceKind& kind : choiceKinds)
    keys.push_back(kind.key);
  return keys;
}

bool Options::areSetBy(const Node& table) {
  return std::ranges::any_of(keys(), [&](const std::string& key) { return table.find(key) != nullptr; });
}

void Options::apply(const Node& table) {
  for (const Node& flag : table.itemsOf("flags"))
    flags_.push_back(flag.string());
  for (const Node& folder : table.itemsOf("include"))
    includeFolders_.push_back(pathFrom(folder));
  for (const Node& define : table.itemsOf("defines"))
    defines_[macroName(define)] = define.text;
  for (const Node& capability : table.itemsOf("capabilities"))
    capabilities_.insert(sidecarName(capability));
  if (const Node* manifest = table.find("source-manifest"))
    sourceManifest_ = sidecarName(*manifest);
  if (const Node* flag = table.find("use-original"))
    usesOriginal_ = flag->boolean();
  if (const Node* flag = table.find("sycl"))
    isSycl_ = flag->boolean();
  for (const ChoiceKind& kind : choiceKinds)
    if (const Node* entry = table.find(kind.key))
      choices_[kind.key] = {choose(kind, *entry), entry->where()};
}

Strings Options::flagsFor(const target::TargetId& target) const {
  Strings flags;
  for (const ChoiceKind& kind : choiceKinds) {
    if (!choices_.contains(kind.key))
      continue;
    const auto& [value, origin] = choices_.at(kind.key);
    const std::string fixed = kind.fixedOn != nullptr ? kind.fixedOn(*target.target) : "";
    if (fixed.empty())
      flags.insert(flags.end(), kind.flags.at(value).begin(), kind.flags.at(value).end());
    else if (value != fixed)
      throw invalidInput("{}: {} has only {} = {}; move the option to a [target] table, or restrict it with 'targets'",
                         origin, target.str(), kind.key, fixed);
  }
  for (const std::string& folder : includeFolders_)
    flags.push_back("-I" + folder);
  for (const auto& [name, define] : defines_)
    flags.push_back("-D" + define);
  flags.insert(flags.end(), flags_.begin(), flags_.end());
  return flags;
}

Strings Options::check(const CodeObject& code, const Kernel& kernel) const {
  Strings problems;
  for (const ChoiceKind& kind : choiceKinds) {
    if (kind.observe == nullptr || !choices_.contains(kind.key))
      continue;
    const auto& [value, origin] = choices_.at(kind.key);
    if (const std::string actual = kind.observe(code, kernel); actual != value)
      problems.push_back(fmt::format("{}: {} did not take effect: {} has {} = {}", origin, value,
                                     object::demangle(kernel.name), kind.key, actual));
  }
  return problems;
}

void Info::apply(const Node& table) {
  const Node* info = table.find("info");
  if (info == nullptr)
    return;
  info->allowKeys({"numerics", "experimental"});
  if (const Node* entry = info->find("numerics"))
    numerics = entry->string();
  if (const Node* entry = info->find("experimental"))
    experimental = entry->boolean();
}

} // namespace drywave::workflow
