#include "rewrite/base/metadata.h"

#include "object/metadata.h"
#include "support/bits.h"

#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/BinaryFormat/MsgPackWriter.h>

#include <map>

namespace drywave::rewrite {
namespace {

using llvm::msgpack::Object;
using llvm::msgpack::Type;

/// Copies a note value by value. It was read before, so it has the shape of metadata.
class Copier {
public:
  Copier(ByteView note, llvm::raw_ostream& output) : reader_(llvm::StringRef(asText(note))), writer_(output) {}

  /// Takes the kernels that it meets out of `kernels`.
  void run(const target::TargetId& target, std::span<const object::Kernel>& kernels) {
    for (size_t keys = copyOne().Length; keys != 0; --keys) {
      const llvm::StringRef key = copyOne().Raw;
      if (key == "amdhsa.target") {
        read();
        writer_.write(llvm::StringRef("amdgcn-amd-amdhsa--" + target.str()));
      } else if (key == "amdhsa.kernels") {
        for (size_t left = copyOne().Length; left != 0; --left, kernels = kernels.subspan(1))
          copyKernel(kernels.front());
      } else {
        copyValue();
      }
    }
  }

private:
  void copyKernel(const object::Kernel& kernel) {
    const std::map<std::string_view, uint64_t> counts{
        {".sgpr_count", kernel.sgprsUsed},
        {".vgpr_count", kernel.vgprsUsed},
        {".agpr_count", kernel.accVgprsUsed},
        {".sgpr_spill_count", kernel.sgprSpills},
        {".vgpr_spill_count", kernel.vgprSpills},
        {".group_segment_fixed_size", kernel.descriptor.ldsBytes},
        {".private_segment_fixed_size", kernel.descriptor.scratchBytes},
        {".max_flat_workgroup_size", kernel.maxBlockThreads},
        {".wavefront_size", kernel.descriptor.waveSize},
    };
    for (size_t keys = copyOne().Length; keys != 0; --keys) {
      if (const auto count = counts.find(copyOne().Raw); count != counts.end()) {
        read();
        writer_.write(count->second);
      } else {
        copyValue();
      }
    }
  }

  Object read() {
    Object value;
    llvm::cantFail(reader_.read(value));
    return value;
  }

  void copyValue() {
    for (uint64_t left = 1; left != 0; --left)
      if (const Object value = copyOne(); value.Kind == Type::Array || value.Kind == Type::Map)
        left += value.Length * (value.Kind == Type::Map ? 2 : 1);
  }

  Object copyOne() {
    const Object value = read();
    switch (value.Kind) {
    case Type::Int:
      writer_.write(value.Int);
      break;
    case Type::UInt:
      writer_.write(value.UInt);
      break;
    case Type::Boolean:
      writer_.write(value.Bool);
      break;
    case Type::Float:
      writer_.write(value.Float);
      break;
    case Type::String:
      writer_.write(value.Raw);
      break;
    case Type::Binary:
      writer_.write(llvm::MemoryBufferRef(value.Raw, {}));
      break;
    case Type::Array:
      writer_.writeArraySize(value.Length);
      break;
    case Type::Map:
      writer_.writeMapSize(value.Length);
      break;
    case Type::Extension:
      writer_.writeExt(value.Extension.Type, llvm::MemoryBufferRef(value.Extension.Bytes, {}));
      break;
    default:
      writer_.writeNil();
    }
    return value;
  }

  llvm::msgpack::Reader reader_;
  llvm::msgpack::Writer writer_;
};

} // namespace

Bytes updatedNotes(const object::ElfFile& elf, const target::TargetId& target,
                   std::span<const object::Kernel> kernels) {
  Bytes notes;
  const auto append = [&](ByteView bytes) {
    notes.insert(notes.end(), bytes.begin(), bytes.end());
    notes.resize(roundUp(notes.size(), 4));
  };
  const std::string owner = std::string(object::metadataNoteOwner) + '\0';
  for (const ByteView note : elf.notes(object::metadataNoteOwner, object::metadataNoteType)) {
    std::string contents;
    llvm::raw_string_ostream output(contents);
    Copier(note, output).run(target, kernels);
    const Elf64_Nhdr header{static_cast<uint32_t>(owner.size()), static_cast<uint32_t>(contents.size()),
                            object::metadataNoteType};
    append({reinterpret_cast<const uint8_t*>(&header), sizeof(header)});
    append(asBytes(owner));
    append(asBytes(contents));
  }
  return notes;
}

} // namespace drywave::rewrite
