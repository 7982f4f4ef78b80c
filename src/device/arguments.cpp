#include "device/arguments.h"

#include "device/signature.h"
#include "support/bits.h"

namespace drywave::device {
namespace {

using Kind = Argument::Kind;
using numerics::NumberType;

bool declaresArguments(const object::Kernel& kernel) { return !kernel.arguments.empty() || kernel.kernargBytes == 0; }

/// For hand-written kernels that say only how many bytes they take: each argument goes where C would put it.
std::vector<object::KernelArgument> guessParameters(std::span<const Argument> arguments, const object::Kernel& kernel) {
  std::vector<object::KernelArgument> parameters;
  uint32_t end = 0;
  for (const Argument& argument : arguments) {
    const uint32_t size = argument.kind == Kind::Buffer ? 8 : argument.kind == Kind::Local ? 4 : argument.value.size();
    const auto offset = static_cast<uint32_t>(argument.kind == Kind::Raw ? end : roundUp(end, size));
    parameters.push_back({.offset = offset, .size = size});
    end = offset + size;
  }
  if (end > kernel.kernargBytes)
    throw invalidInput("{} takes {} bytes of arguments, not {}", kernel.name, kernel.kernargBytes, end);
  return parameters;
}

/// What the parameter needs, if the argument is not that.
std::optional<std::string> mismatch(const Argument& argument, const object::KernelArgument& parameter,
                                    ArgumentSyntax syntax) {
  const bool isFloat = argument.kind == Kind::Number && argument.type->isFloat();
  if (parameter.kind.empty())
    return std::nullopt;
  if (parameter.kind == "dynamic_shared_pointer")
    return argument.kind == Kind::Local ? std::nullopt
                                        : std::optional(fmt::format("a pointer to local memory ({})", syntax.local));
  if (parameter.kind == "global_buffer") {
    const bool fits = argument.kind == Kind::Buffer || (!isFloat && argument.value.size() == parameter.size);
    return fits ? std::nullopt : std::optional(fmt::format("a pointer (in{0}, out{0}, inout{0} or null)", syntax.mark));
  }
  if (parameter.kind != "by_value" && argument.kind != Kind::Raw && argument.kind != Kind::Null)
    throw unsupported("arguments of kind {} are not implemented", parameter.kind);

  const NumberType* type = NumberType::ofParameter(parameter.typeName);
  // PTX has no pointer types, and a struct may hold nothing but a pointer.
  if (argument.kind == Kind::Buffer && parameter.size == 8 && (type == nullptr || type->name == "u64"))
    return std::nullopt;
  const bool knownType = type != nullptr && type->bytes == parameter.size && type->name != "f16";
  if (argument.value.size() == parameter.size &&
      !(knownType && argument.kind == Kind::Number && isFloat != type->isFloat()))
    return std::nullopt;
  return knownType ? fmt::format("{} ({}{})", parameter.typeName, type->name, syntax.mark)
                   : fmt::format("a value of {} bytes", parameter.size);
}

} // namespace

std::vector<object::KernelArgument> matchParameters(const object::Kernel& kernel, std::span<const Argument> arguments,
                                                    ArgumentSyntax syntax) {
  std::vector parameters = declaresArguments(kernel) ? explicitArguments(kernel) : guessParameters(arguments, kernel);
  if (parameters.size() != arguments.size())
    throw invalidInput("{} takes {} argument{}, but {} gives {}", signatureOf(kernel), parameters.size(),
                       parameters.size() == 1 ? "" : "s", syntax.list, arguments.size());
  for (size_t index = 0; index < arguments.size(); ++index)
    if (const std::optional<std::string> needed = mismatch(arguments[index], parameters[index], syntax))
      throw WrongArgument(index, fmt::format("argument {} of {} must be {}, not {}", index + 1, signatureOf(kernel),
                                             *needed, arguments[index].text));
  return parameters;
}

uint32_t placeLocal(Launch& launch, const object::KernelArgument& parameter, uint64_t bytes) {
  const uint64_t fixed = launch.kernel->descriptor.ldsBytes;
  const uint64_t offset = roundUp(fixed + launch.dynamicLdsBytes, std::max(parameter.pointeeAlign, 4U));
  launch.dynamicLdsBytes = std::min<uint64_t>(offset - fixed + std::min<uint64_t>(bytes, UINT32_MAX), UINT32_MAX);
  return offset;
}

} // namespace drywave::device
