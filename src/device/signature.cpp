#include "device/signature.h"

#include "object/kernel_names.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <functional>

namespace drywave::device {
namespace {

constexpr size_t namesListed = 12;

std::vector<std::string> parameterTypes(std::string_view demangled) {
  std::vector<std::string> types;
  int depth = 0;
  for (const char letter : demangled.substr(object::withoutParameters(demangled).size())) {
    depth -= letter == ')' || letter == '>' ? 1 : 0;
    if ((depth == 0 && letter == '(') || (depth == 1 && letter == ','))
      types.emplace_back();
    else if (depth > 0 && (letter != ' ' || !types.back().empty()))
      types.back() += letter;
    depth += letter == '(' || letter == '<' ? 1 : 0;
  }
  return types;
}

std::string listOf(std::span<const object::Kernel* const> kernels) {
  std::string list;
  for (const object::Kernel* kernel : kernels.first(std::min(kernels.size(), namesListed))) {
    const std::string signature = signatureOf(*kernel);
    list += signature.starts_with(kernel->name) ? fmt::format("\n  {}", signature)
                                                : fmt::format("\n  {}  ({})", signature, kernel->name);
  }
  if (kernels.size() > namesListed)
    list += fmt::format("\n  and {} more", kernels.size() - namesListed);
  return list;
}

std::string describe(const object::KernelArgument& argument) {
  const std::string type = argument.kind == "dynamic_shared_pointer" ? "local " + argument.typeName
                           : !argument.typeName.empty()              ? argument.typeName
                           : argument.kind == "global_buffer"        ? "pointer"
                                                                     : fmt::format("{} bytes", argument.size);
  return argument.name.empty() ? type : type + ' ' + argument.name;
}

} // namespace

bool isNamed(const object::Kernel& kernel, std::string_view name) { return object::isNamed(kernel.name, name); }

const object::Kernel& chooseKernel(std::span<const object::Kernel* const> kernels, std::string_view name) {
  if (kernels.empty())
    throw invalidInput("the code holds no kernel");
  if (const auto exact = std::ranges::find(kernels, name, &object::Kernel::name); exact != kernels.end())
    return **exact;

  std::vector<const object::Kernel*> matches;
  std::ranges::copy_if(kernels, std::back_inserter(matches),
                       [&](const object::Kernel* kernel) { return name.empty() || isNamed(*kernel, name); });
  if (matches.size() == 1)
    return *matches.front();
  if (name.empty())
    throw invalidInput("there are {} kernels, so name one:{}", kernels.size(), listOf(kernels));
  if (matches.empty())
    throw invalidInput("there is no kernel '{}', only:{}", name, listOf(kernels));
  throw invalidInput("'{}' could be any of {} kernels:{}", name, matches.size(), listOf(matches));
}

const object::Kernel& chooseKernel(const object::CodeObject& code, std::string_view name) {
  std::vector<const object::Kernel*> kernels;
  for (const object::Kernel& kernel : code.kernels())
    kernels.push_back(&kernel);
  return chooseKernel(kernels, name);
}

std::vector<object::KernelArgument> explicitArguments(const object::Kernel& kernel) {
  std::vector<object::KernelArgument> arguments = kernel.arguments;
  std::erase_if(arguments, std::mem_fn(&object::KernelArgument::hidden));
  const std::vector<std::string> types = parameterTypes(object::demangle(kernel.name));
  if (types.size() == arguments.size())
    for (size_t index = 0; index < types.size(); ++index)
      arguments[index].typeName = types[index];
  return arguments;
}

std::string signatureOf(const object::Kernel& kernel) {
  if (std::string demangled = object::demangle(kernel.name); demangled != kernel.name || !kernel.hasMetadata)
    return demangled;
  std::vector<std::string> parameters;
  for (const object::KernelArgument& argument : explicitArguments(kernel))
    parameters.push_back(describe(argument));
  return fmt::format("{}({})", kernel.name, join(parameters));
}

} // namespace drywave::device
