#include "object/metadata.h"

#include "support/error.h"

#include <llvm/BinaryFormat/MsgPackReader.h>

#include <algorithm>
#include <array>

namespace drywave::object {
namespace {

using llvm::msgpack::Type;

/// Far above what a compiler accepts, and low enough that a damaged size does no harm.
constexpr uint32_t maxKernargBytes = 1 << 24;

/// Reads values in the order of the stream. It builds no tree, so nesting and claimed lengths cost nothing.
class Stream {
public:
  explicit Stream(ByteView bytes) : reader_(llvm::StringRef(asText(bytes))) {}

  std::string_view string() { return next(Type::String, "a string").Raw; }

  uint32_t number() {
    const llvm::msgpack::Object value = next();
    if ((value.Kind != Type::UInt && value.Kind != Type::Int) || value.UInt > UINT32_MAX)
      throw invalidInput("the metadata's '{}' is not a 32-bit count", key_);
    return value.UInt;
  }

  void forEachElement(auto read) {
    for (size_t left = next(Type::Array, "a list").Length; left != 0; --left)
      read();
  }

  /// `read` takes the value of each key that it knows, and calls `skip` for the others.
  void forEachKey(auto read) {
    for (size_t left = next(Type::Map, "a map").Length; left != 0; --left)
      read(key_ = string());
  }

  void skip() {
    for (uint64_t left = 1; left != 0; --left) {
      const llvm::msgpack::Object value = next();
      if (value.Kind == Type::Array || value.Kind == Type::Map)
        left += value.Length * (value.Kind == Type::Map ? 2 : 1);
    }
  }

private:
  llvm::msgpack::Object next() {
    llvm::msgpack::Object value;
    llvm::Expected<bool> found = reader_.read(value);
    if (!found)
      throw invalidInput("the metadata is damaged: {}", llvm::toString(found.takeError()));
    if (!*found)
      throw invalidInput("the metadata is cut short");
    return value;
  }

  llvm::msgpack::Object next(Type type, std::string_view description) {
    const llvm::msgpack::Object value = next();
    if (value.Kind != type)
      throw invalidInput("the metadata lacks {} at '{}'", description, key_);
    return value;
  }

  llvm::msgpack::Reader reader_;
  std::string_view key_ = "the start";
};

KernelArgument readArgument(Stream& stream) {
  KernelArgument argument;
  stream.forEachKey([&](std::string_view key) {
    if (key == ".name")
      argument.name = stream.string();
    else if (key == ".type_name")
      argument.typeName = stream.string();
    else if (key == ".value_kind")
      argument.kind = stream.string();
    else if (key == ".offset")
      argument.offset = stream.number();
    else if (key == ".size")
      argument.size = stream.number();
    else if (key == ".pointee_align")
      argument.pointeeAlign = stream.number();
    else
      stream.skip();
  });
  return argument;
}

std::optional<Dim3> readRequiredBlock(Stream& stream) {
  std::vector<uint32_t> sizes;
  stream.forEachElement([&] { sizes.push_back(stream.number()); });
  if (sizes.size() != 3)
    throw invalidInput("the metadata gives a required block size with {} dimensions", sizes.size());
  const Dim3 block{sizes[0], sizes[1], sizes[2]};
  return block.volume() != 0 ? std::optional(block) : std::nullopt;
}

/// Shipped assembly sometimes states a size that stops short of its last argument, and runs all the same.
uint32_t kernargBytesOf(const Kernel& kernel) {
  uint64_t bytes = kernel.kernargBytes;
  for (const KernelArgument& argument : kernel.arguments)
    bytes = std::max(bytes, uint64_t{argument.offset} + argument.size);
  if (bytes > maxKernargBytes || kernel.kernargAlign > maxKernargBytes)
    throw invalidInput("kernel {} claims {} bytes of arguments, aligned to {}", kernel.name, bytes,
                       kernel.kernargAlign);
  return bytes;
}

Metadata::KernelEntry readKernel(Stream& stream) {
  static constexpr std::array counts = std::to_array<std::pair<std::string_view, uint32_t Kernel::*>>({
      {".kernarg_segment_size", &Kernel::kernargBytes},
      {".kernarg_segment_align", &Kernel::kernargAlign},
      {".max_flat_workgroup_size", &Kernel::maxBlockThreads},
      {".sgpr_count", &Kernel::sgprsUsed},
      {".vgpr_count", &Kernel::vgprsUsed},
      {".agpr_count", &Kernel::accVgprsUsed},
      {".sgpr_spill_count", &Kernel::sgprSpills},
      {".vgpr_spill_count", &Kernel::vgprSpills},
  });
  // The descriptor has the last word on these, but that of an unknown target cannot be read.
  static constexpr std::array repeated = std::to_array<std::pair<std::string_view, uint32_t KernelDescriptor::*>>({
      {".group_segment_fixed_size", &KernelDescriptor::ldsBytes},
      {".private_segment_fixed_size", &KernelDescriptor::scratchBytes},
      {".wavefront_size", &KernelDescriptor::waveSize},
  });
  Metadata::KernelEntry entry{.kernel = {.hasMetadata = true}};
  Kernel& kernel = entry.kernel;
  stream.forEachKey([&](std::string_view key) {
    const auto hasKey = [&](const auto& known) { return known.first == key; };
    if (const auto* count = std::ranges::find_if(counts, hasKey); count != counts.end())
      kernel.*count->second = stream.number();
    else if (const auto* field = std::ranges::find_if(repeated, hasKey); field != repeated.end())
      kernel.descriptor.*field->second = stream.number();
    else if (key == ".name")
      kernel.name = stream.string();
    else if (key == ".symbol")
      entry.descriptorSymbol = stream.string();
    else if (key == ".args")
      stream.forEachElement([&] { kernel.arguments.push_back(readArgument(stream)); });
    else if (key == ".reqd_workgroup_size")
      kernel.requiredBlock = readRequiredBlock(stream);
    else
      stream.skip();
  });
  if (kernel.name.empty() || entry.descriptorSymbol.empty())
    throw invalidInput("the metadata has a kernel without a name or a symbol");
  kernel.kernargBytes = kernargBytesOf(kernel);
  return entry;
}

} // namespace

Metadata readMetadata(const ElfFile& elf) {
  Metadata metadata;
  for (const ByteView note : elf.notes(metadataNoteOwner, metadataNoteType)) {
    Stream stream(note);
    stream.forEachKey([&](std::string_view key) {
      if (key == "amdhsa.kernels")
        stream.forEachElement([&] { metadata.kernels.push_back(readKernel(stream)); });
      else if (key == "amdhsa.printf")
        stream.forEachElement([&] { metadata.printfFormats.emplace_back(stream.string()); });
      else if (key == "amdhsa.target")
        metadata.target = stream.string();
      else
        stream.skip();
    });
  }
  return metadata;
}

} // namespace drywave::object
