#include "object/module_choice.h"

#include "object/code_object.h"
#include "object/kernel_names.h"
#include "support/error.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/text.h"

#include <algorithm>
#include <functional>
#include <set>

namespace drywave::object {
namespace {

using Kind = NvidiaModule::Kind;
using Modules = std::span<const NvidiaModule>;

constexpr size_t namesListed = 12;

std::string listOf(const std::vector<std::string>& lines) {
  const std::string list = "\n  " + join(std::span(lines).first(std::min(lines.size(), namesListed)), "\n  ");
  return lines.size() > namesListed ? fmt::format("{}\n  and {} more", list, lines.size() - namesListed) : list;
}

std::vector<ModuleWithKernel> search(Modules modules, Kind kind, std::string_view kernel) {
  std::vector<ModuleWithKernel> found;
  std::set<std::string> hashes;
  for (const NvidiaModule& module : modules) {
    if (module.kind != kind)
      continue;
    Bytes contents = module.contents();
    std::vector<std::string> symbols = module.kernelsIn(contents);
    std::erase_if(symbols, [&](const std::string& symbol) { return !kernel.empty() && !isNamed(symbol, kernel); });
    if (!symbols.empty() && hashes.insert(hashOf(contents)).second)
      found.push_back({module, std::move(contents), std::move(symbols)});
  }
  // An extern "C" kernel is the one meant, even if C++ kernels elsewhere share its plain name.
  const auto isExact = [&](const ModuleWithKernel& each) { return std::ranges::count(each.symbols, kernel) != 0; };
  if (std::ranges::any_of(found, isExact)) {
    std::erase_if(found, std::not_fn(isExact));
    for (ModuleWithKernel& each : found)
      each.symbols = {std::string(kernel)};
  }
  return found;
}

Error noSuchKernel(Modules modules, std::string_view kernel) {
  std::vector<std::string> names;
  for (const NvidiaModule& module : modules)
    for (const std::string& symbol : module.kernelsIn(module.contents()))
      names.emplace_back(withoutParameters(demangle(symbol)));
  if (names.empty())
    return invalidInput("no NVIDIA module in it defines a kernel");
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  const std::string hint = didYouMean(kernel, names);
  return invalidInput("there is no kernel '{}'{}", kernel, hint.empty() ? ", only:" + listOf(names) : hint);
}

} // namespace

std::vector<ModuleWithKernel> modulesDefining(Modules modules, std::string_view kernel) {
  std::vector<ModuleWithKernel> found = search(modules, Kind::Ptx, kernel);
  if (found.empty())
    found = search(modules, Kind::Cubin, kernel);
  return found;
}

ModuleWithKernel chooseModule(Modules modules, std::string_view kernel) {
  std::vector<ModuleWithKernel> found = modulesDefining(modules, kernel);
  if (found.empty())
    throw noSuchKernel(modules, kernel);
  if (found.size() == 1)
    return std::move(found.front());
  std::vector<std::string> choices;
  choices.reserve(found.size());
  for (const ModuleWithKernel& each : found)
    choices.push_back(fmt::format("{}: {}{}", each.module.str(), each.symbols.front(),
                                  each.symbols.size() > 1 ? fmt::format(" and {} more", each.symbols.size() - 1) : ""));
  if (kernel.empty())
    throw invalidInput("it has {} modules with kernels, so name a kernel:{}", found.size(), listOf(choices));
  throw invalidInput("{} modules define '{}', so choose a module by its number:{}", found.size(), kernel,
                     listOf(choices));
}

ModuleWithKernel choosePtx(const std::string& file, std::string_view kernel, std::optional<unsigned> number) {
  const MappedFile mapping(file);
  try {
    const std::vector<NvidiaModule> modules = findNvidiaModules(mapping.bytes());
    if (modules.empty())
      throw invalidInput("it holds neither PTX nor an NVIDIA fatbin");
    ModuleWithKernel chosen = chooseModule(narrowTo(modules, number), kernel);
    if (chosen.module.kind != Kind::Ptx)
      throw unsupported("{} is only there as NVIDIA's machine code, in {}; drywave needs PTX", chosen.symbols.front(),
                        chosen.module.str());
    chosen.module.stored = {};
    return chosen;
  } catch (const Error& error) {
    throw error.within(file);
  }
}

Modules narrowTo(Modules modules, std::optional<unsigned> number) {
  if (!number)
    return modules;
  if (*number == 0 || *number > modules.size())
    throw invalidInput("there is no NVIDIA module {}; the file has {}", *number, modules.size());
  return modules.subspan(*number - 1, 1);
}

} // namespace drywave::object
