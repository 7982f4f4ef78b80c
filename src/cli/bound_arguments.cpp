#include "cli/bound_arguments.h"

#include "device/signature.h"
#include "support/bits.h"
#include "support/file.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace drywave::cli {
namespace {

namespace fs = std::filesystem;
using Kind = ArgumentSpec::Kind;

bool isNumpy(std::string_view path) { return path.ends_with(".npy"); }

bool declaresArguments(const object::Kernel& kernel) { return !kernel.arguments.empty() || kernel.kernargBytes == 0; }

/// For hand-written kernels that say only how many bytes they take: each argument goes where C would put it.
std::vector<object::KernelArgument> guessParameters(std::span<const ArgumentSpec> specs, const object::Kernel& kernel) {
  std::vector<object::KernelArgument> parameters;
  uint32_t end = 0;
  for (const ArgumentSpec& spec : specs) {
    const uint32_t size = spec.kind == Kind::Buffer ? 8 : spec.kind == Kind::Local ? 4 : spec.value.size();
    const auto offset = static_cast<uint32_t>(spec.kind == Kind::Raw ? end : roundUp(end, size));
    parameters.push_back({.offset = offset, .size = size});
    end = offset + size;
  }
  if (end > kernel.kernargBytes)
    throw invalidInput("{} takes {} bytes of arguments, not {}", kernel.name, kernel.kernargBytes, end);
  return parameters;
}

/// What the parameter needs, if the argument is not that.
std::optional<std::string> mismatch(const ArgumentSpec& spec, const object::KernelArgument& parameter) {
  const bool isFloat = spec.kind == Kind::Number && spec.type->isFloat();
  if (parameter.kind.empty())
    return std::nullopt;
  if (parameter.kind == "dynamic_shared_pointer")
    return spec.kind == Kind::Local ? std::nullopt : std::optional("a pointer to local memory (local:BYTES)");
  if (parameter.kind == "global_buffer") {
    const bool fits = spec.kind == Kind::Buffer || (!isFloat && spec.value.size() == parameter.size);
    return fits ? std::nullopt : std::optional("a pointer (in:, out:, inout: or null)");
  }
  if (parameter.kind != "by_value" && spec.kind != Kind::Raw && spec.kind != Kind::Null)
    throw unsupported("arguments of kind {} are not implemented", parameter.kind);

  const NumberType* type = NumberType::ofParameter(parameter.typeName);
  const bool knownType = type != nullptr && type->bytes == parameter.size && type->name != "f16";
  if (spec.value.size() == parameter.size && !(knownType && spec.kind == Kind::Number && isFloat != type->isFloat()))
    return std::nullopt;
  return knownType ? fmt::format("{} ({}:)", parameter.typeName, type->name)
                   : fmt::format("a value of {} bytes", parameter.size);
}

/// Elements of the type that the parameter points to, if that is known, and else bytes.
npy::Layout guessLayout(uint64_t bytes, const object::KernelArgument& parameter) {
  const NumberType* type = NumberType::ofParameter(parameter.typeName);
  if (type == nullptr || bytes % type->bytes != 0)
    return {"|u1", {bytes}};
  return {type->numpyName(), {bytes / type->bytes}};
}

/// Finds out before a long run what would spoil its end.
void checkWritable(const std::string& path) {
  if (isFolder(path))
    throw invalidInput("the output {} is a folder", path);
  const std::string folder = fs::absolute(path).parent_path();
  if (!isFolder(folder))
    throw invalidInput("cannot write {}: there is no folder {}", path, folder);
  const bool exists = access(path.c_str(), F_OK) == 0;
  if (access((exists && !isFile(path) ? path : folder).c_str(), W_OK) != 0)
    throw invalidInput("cannot write {}: {}", path, std::generic_category().message(errno));
}

} // namespace

BoundArguments::BoundArguments(std::span<const ArgumentSpec> specs, device::Launch& launch, device::Memory& memory)
    : launch_(launch), memory_(memory) {
  const object::Kernel& kernel = *launch.kernel;
  const std::vector parameters =
      declaresArguments(kernel) ? device::explicitArguments(kernel) : guessParameters(specs, kernel);
  if (parameters.size() != specs.size())
    throw invalidInput("{} takes {} argument{}, but --arg gives {}", device::signatureOf(kernel), parameters.size(),
                       parameters.size() == 1 ? "" : "s", specs.size());
  for (size_t index = 0; index < specs.size(); ++index)
    if (const std::optional<std::string> needed = mismatch(specs[index], parameters[index]))
      throw invalidInput("argument {} of {} must be {}, not {}", index + 1, device::signatureOf(kernel), *needed,
                         specs[index].text);
  for (size_t index = 0; index < specs.size(); ++index)
    bind(specs[index], parameters[index], index + 1);
}

void BoundArguments::bind(const ArgumentSpec& spec, const object::KernelArgument& parameter, size_t number) {
  if (spec.kind != Kind::Buffer && spec.kind != Kind::Local)
    return launch_.setArgument(parameter.offset, spec.value);
  const uint64_t address = spec.kind == Kind::Buffer ? bindBuffer(spec, parameter, number) : bindLocal(spec, parameter);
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

uint32_t BoundArguments::bindLocal(const ArgumentSpec& spec, const object::KernelArgument& parameter) {
  const uint64_t fixed = launch_.kernel->descriptor.ldsBytes;
  const uint64_t offset = roundUp(fixed + launch_.dynamicLdsBytes, std::max(parameter.pointeeAlign, 4U));
  launch_.dynamicLdsBytes = std::min<uint64_t>(offset + spec.bytes - fixed, UINT32_MAX);
  return offset;
}

void BoundArguments::addOutput(Output output) {
  checkWritable(output.path);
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

bool isSameFile(const std::string& first, const std::string& second) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(first), error);
  return error ? first == second : resolved == fs::weakly_canonical(fs::absolute(second), error);
}

} // namespace drywave::cli
