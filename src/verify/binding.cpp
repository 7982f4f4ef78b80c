#include "verify/binding.h"

#include "device/signature.h"
#include "support/hash.h"
#include "workflow/module_job.h"

#include <algorithm>

namespace drywave::verify {
namespace {

/// The step's entry with that key, or else its whole table.
const Node& originOf(const Step& step, std::string_view key) {
  const Node* entry = step.origin->find(key);
  return entry != nullptr ? *entry : *step.origin;
}

const LoadedModule& moduleOf(const Step& step, const Subject& subject) {
  const Node& origin = originOf(step, "kernel");
  std::vector<const LoadedModule*> modules = modulesWith(step.kernel, subject);
  std::erase_if(modules,
                [&](const LoadedModule* module) { return !step.module.empty() && module->name != step.module; });
  if (modules.size() > 1)
    throw origin.error("both {} and {} have such a kernel; choose one with 'module'", modules[0]->name,
                       modules[1]->name);
  if (!modules.empty())
    return *modules.front();

  std::vector<workflow::KernelUse> kernels;
  for (const LoadedModule& module : subject.modules)
    for (const object::Kernel& kernel : module.code.kernels())
      if (step.module.empty() || module.name == step.module)
        kernels.push_back({kernel.name});
  throw origin.error("{} has no kernel '{}'{}", subject.label(), step.kernel,
                     workflow::suggestFrom(step.kernel, workflow::plainNamesOf(kernels)));
}

std::vector<object::KernelArgument> parametersFor(const Step& step, const object::Kernel& kernel) {
  const std::vector<device::Argument> arguments(step.arguments.begin(), step.arguments.end());
  try {
    return device::matchParameters(kernel, arguments, {"'args'", "", "local"});
  } catch (const device::WrongArgument& error) {
    throw error.within(step.arguments[error.index()].origin->where());
  } catch (const Error& error) {
    throw error.within(originOf(step, "args").where());
  }
}

/// A name is a symbol's, mangled or not, and may have "MODULE/" before it.
std::optional<Binding::Variable> findVariable(const std::string& name, uint64_t bytes,
                                              std::span<const Binding::Call> calls, const Node& origin) {
  std::optional<Binding::Variable> found;
  for (const Binding::Call& call : calls) {
    const std::string prefix = call.module->name + '/';
    const std::string plain = name.starts_with(prefix) ? name.substr(prefix.size()) : name;
    for (const object::Symbol& symbol : call.module->code.symbols()) {
      if (symbol.function || (symbol.name != plain && object::demangle(symbol.name) != plain))
        continue;
      if (found && found->module != call.module)
        throw origin.error("both {0} and {1} have such a variable; choose one, as in \"{0}/{2}\"", found->module->name,
                           call.module->name, name);
      if (symbol.size != bytes)
        throw origin.error("the variable {} has {} bytes, but this is {}", plain, symbol.size, bytes);
      found = {call.module, std::string(symbol.name)};
    }
  }
  return found;
}

Error noVariable(const std::string& name, const Node& origin) {
  return origin.error("no module that the case calls has a variable '{}'", name);
}

} // namespace

std::vector<const LoadedModule*> modulesWith(const std::string& kernel, const Subject& subject) {
  std::vector<const LoadedModule*> modules;
  for (const LoadedModule& module : subject.modules)
    if (std::ranges::any_of(module.code.kernels(), [&](auto& each) { return device::isNamed(each, kernel); }))
      modules.push_back(&module);
  return modules;
}

Binding::Binding(const Case& testCase, const Subject& subject) {
  Hasher instructions;
  for (const Step& step : testCase.steps) {
    const LoadedModule& module = moduleOf(step, subject);
    const object::Kernel& kernel = workflow::blame(originOf(step, "kernel"), [&]() -> const object::Kernel& {
      return device::chooseKernel(module.code, step.kernel);
    });
    calls.push_back({&module, &kernel});
    if (!testCase.capture)
      calls.back().parameters = parametersFor(step, kernel);
    for (const object::Segment& segment : module.code.segments())
      if (segment.executable)
        instructions.add(segment.contents);
  }
  machineCode = instructions.digest();

  for (size_t index = 0; index < testCase.buffers.size(); ++index) {
    const Buffer& buffer = testCase.buffers[index];
    if (buffer.variable.empty())
      continue;
    if (const std::optional home = findVariable(buffer.variable, buffer.layout.bytes, calls, *buffer.origin))
      homes[index] = *home;
    else if (!testCase.capture) // The kernel that replaces a captured one may have no use for it.
      throw noVariable(buffer.variable, *buffer.origin);
  }
  for (const auto& [name, value] : testCase.globals) {
    const std::optional variable = findVariable(name, value.value.size(), calls, *value.origin);
    if (!variable)
      throw noVariable(name, *value.origin);
    globals.push_back(*variable);
  }
}

} // namespace drywave::verify
