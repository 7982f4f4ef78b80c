#include "cli/bound_arguments.h"

#include "cli/outputs.h"
#include "support/file.h"

#include <algorithm>

namespace drywave::cli {
namespace {

using Kind = ArgumentSpec::Kind;
using numerics::NumberType;

bool isNumpy(std::string_view path) { return path.ends_with(".npy"); }

/// Elements of the type that the parameter points to, if that is known, and else bytes.
npy::Layout guessLayout(uint64_t bytes, const object::KernelArgument& parameter) {
  const NumberType* type = NumberType::ofParameter(parameter.typeName);
  if (type == nullptr || bytes % type->bytes != 0)
    return {"|u1", {bytes}};
  return {type->numpyName(), {bytes / type->bytes}};
}

} // namespace

BoundArguments::BoundArguments(std::span<const ArgumentSpec> specs, device::Launch& launch, device::Memory& memory)
    : launch_(launch), memory_(memory) {
  const std::vector<device::Argument> arguments(specs.begin(), specs.end());
  const std::vector parameters = device::matchParameters(*launch.kernel, arguments, {"--arg", ":", "local:BYTES"});
  for (size_t index = 0; index < specs.size(); ++index)
    bind(specs[index], parameters[index], index + 1);
}

void BoundArguments::bind(const ArgumentSpec& spec, const object::KernelArgument& parameter, size_t number) {
  if (spec.kind != Kind::Buffer && spec.kind != Kind::Local)
    return launch_.setArgument(parameter.offset, spec.value);
  const uint64_t address = spec.kind == Kind::Buffer ? bindBuffer(spec, parameter, number)
                                                     : device::placeLocal(launch_, parameter, spec.bytes);
  launch_.setArgument(parameter.offset,
                      {reinterpret_cast<const uint8_t*>(&address), std::min<size_t>(parameter.size, sizeof address)});
}

uint64_t BoundArguments::bindBuffer(const ArgumentSpec& spec, const object::KernelArgument& parameter, size_t number) {
  std::optional<MappedFile> file;
  ByteView contents;
  std::optional<npy::Layout> layout = spec.layout;
  if (!spec.input.empty())
    contents = file.emplace(spec.input).bytes();
  if (isNumpy(spec.input)) {
    try {
      const npy::Array array = npy::parse(contents);
      layout = array.layout;
      contents = array.elements;
    } catch (const Error& error) {
      throw error.within(spec.input);
    }
  }

  const uint64_t bytes = file ? contents.size() : spec.bytes;
  const std::string name = fmt::format("argument {} ({})", number, file ? spec.input : spec.output);
  auto* data = static_cast<uint8_t*>(memory_.allocate(bytes, {.name = name}));
  if (data == nullptr)
    throw invalidInput("{} needs {} bytes, but the device has {} left", name, bytes,
                       memory_.capacity() - memory_.used());
  std::ranges::copy(contents, data);
  if (!spec.output.empty())
    addOutput({spec.output, {layout.value_or(guessLayout(bytes, parameter)), {data, bytes}}});
  return reinterpret_cast<uint64_t>(data);
}

void BoundArguments::addOutput(Output output) {
  checkOutput(output.path);
  if (output.path != "/dev/null" &&
      std::ranges::any_of(outputs_, [&](const Output& other) { return isSameFile(other.path, output.path); }))
    throw invalidInput("two arguments would both be written to {}", output.path);
  outputs_.push_back(std::move(output));
}

void BoundArguments::writeOutputs() const {
  for (const Output& output : outputs_) {
    if (isNumpy(output.path))
      writeFile(output.path, npy::format(output.array));
    else
      writeFile(output.path, output.array.elements);
  }
}

} // namespace drywave::cli
