#include "inspect/snapshot.h"

#include "support/error.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/json_text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

namespace drywave::inspect {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

std::string codeHashOf(const Item& item, const object::Function& function) {
  Hasher hasher;
  if (item.code() == nullptr) // Where the kernel lies is unknown, so any change counts as its own.
    return hasher.add(item.entry().bytes).digest();
  hasher.add(function.code.first(function.usedBytes()));
  if (const object::Kernel* kernel = function.kernel) {
    const object::KernelDescriptor& descriptor = kernel->descriptor;
    hasher.add(descriptor.floatMode).add(descriptor.ieeeMode).add(descriptor.dx10Clamp).add(descriptor.fp16Overflow);
    hasher.add(static_cast<uint64_t>(object::placementOf(*item.code(), *kernel)));
  }
  return hasher.digest();
}

std::string argumentsOf(const object::Function& function) {
  std::string text;
  if (function.kernel != nullptr)
    for (const object::KernelArgument& argument : function.kernel->arguments)
      if (!argument.hidden())
        text += fmt::format("{} {} {},", argument.kind, argument.offset, argument.size);
  return text;
}

void addFile(const std::string& file, const std::string& module, Sieve& sieve, Snapshot& snapshot) {
  forEachBundle(file, [&](const object::Bundle& bundle, const Place& place) {
    for (const object::Entry& entry : bundle.entries) {
      if (!sieve.passes(entry))
        continue;
      const Item item(entry, place);
      if (item.form() == object::Form::Bitcode)
        throw invalidInput("there is nothing to compare: {}", item.obstacle());
      std::string hash;
      for (const object::Function* function : sieve.chosenFrom(item)) {
        if (hash.empty() || item.code() != nullptr)
          hash = codeHashOf(item, *function);
        snapshot.functions.push_back({module, entry.target ? entry.target->str() : entry.targetName,
                                      std::string(function->name), function->kernel != nullptr,
                                      figuresOf(item, *function), hash, argumentsOf(*function)});
      }
    }
  });
}

std::vector<fs::path> modulesOf(const std::string& folder) {
  std::vector<fs::path> modules;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
    if (entry.path().extension() == ".hsaco")
      modules.push_back(entry.path());
  if (error)
    throw invalidInput("cannot read {}: {}", folder, error.message());
  if (modules.empty())
    throw invalidInput("the folder {} is no candidate: it holds no .hsaco file", folder);
  std::ranges::sort(modules);
  return modules;
}

bool isPlain(const Json& value) {
  return value.is_primitive() || (value.is_array() && std::ranges::all_of(value, &Json::is_primitive));
}

std::map<std::string, std::string> readSettings(const std::string& file) {
  const Json info = Json::parse(decodeJson(MappedFile(file).bytes()), nullptr, false);
  if (!info.is_object())
    throw invalidInput("{} is damaged: it does not hold a JSON object", file);
  std::map<std::string, std::string> settings;
  for (const auto& [key, value] : info.items())
    settings[key] = isPlain(value) ? value.dump() : "";
  return settings;
}

} // namespace

Snapshot Snapshot::take(const std::string& path, Sieve& sieve) {
  Snapshot snapshot{.isCandidate = isFolder(path)};
  if (!snapshot.isCandidate) {
    addFile(path, "", sieve, snapshot);
    return snapshot;
  }
  for (const fs::path& module : modulesOf(path))
    addFile(module, module.stem(), sieve, snapshot);
  if (const std::string info = fs::path(path) / "build-info.json"; isFile(info))
    snapshot.settings = readSettings(info);
  return snapshot;
}

} // namespace drywave::inspect
