#include "rewrite/cross/machine_code.h"

#include "object/descriptor.h"
#include "object/metadata.h"
#include "object/relocation.h"
#include "rewrite/cross/bitcode.h"
#include "support/error.h"
#include "support/process.h"
#include "toolchain/capabilities.h"

#include <algorithm>

namespace drywave::rewrite {
namespace {

Bytes compile(std::string_view bitcode, const target::Target& destination, unsigned waveSize) {
  Command command{{toolchain::ownCompiler(), "--target=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", destination.name),
                   waveSize == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64",
                   // Code for a CDNA card counts on a workgroup having one cache, and no code minds it.
                   "-mcumode", "-nogpulib", "-O2", "-fno-crash-diagnostics", "-c", "-x", "ir", "-", "-o", "-"}};
  // All of LDS is the original's. And its own compiler has done the work of the other two.
  for (const char* option :
       {"-disable-promote-alloca-to-lds", "-amdgpu-atomic-optimizer-strategy=None", "-amdgpu-scalar-ir-passes=0"})
    command.arguments.insert(command.arguments.end(), {"-mllvm", option});
  const ProcessResult result = runProcess(command, bitcode);
  if (!result.status.succeeded() || result.output.empty())
    throw unsupported("LLVM cannot compile it for {}: {}", destination.name,
                      result.errors.substr(0, result.errors.find('\n')));
  return {result.output.begin(), result.output.end()};
}

const Elf64_Shdr* findSection(const object::ElfFile& elf, std::string_view name) {
  const auto found = std::ranges::find(elf.sections(), name, [&](const Elf64_Shdr& each) { return elf.nameOf(each); });
  return found == elf.sections().end() ? nullptr : &*found;
}

const Elf64_Shdr& sectionNamed(const object::ElfFile& elf, std::string_view name) {
  if (const Elf64_Shdr* section = findSection(elf, name))
    return *section;
  throw unsupported("the compiler's output lacks the section {}", name);
}

} // namespace

CompiledKernel::CompiledKernel(std::string_view bitcode, const target::Target& destination, unsigned waveSize)
    : object_(compile(bitcode, destination, waveSize)),
      needs_(object::readMetadata(object::ElfFile(object_)).kernels.at(0).kernel) {
  needs_.descriptor = object::decodeDescriptor(descriptor(), 0, destination);
}

size_t CompiledKernel::codeBytes() const {
  const object::ElfFile elf(object_);
  for (const Elf64_Sym& symbol : elf.entriesOf<Elf64_Sym>(sectionNamed(elf, ".symtab")))
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
      return symbol.st_size;
  return 0;
}

Bytes CompiledKernel::codeAt(uint64_t address) const {
  const object::ElfFile elf(object_);
  const ByteView text = elf.contentsOf(sectionNamed(elf, ".text"));
  Bytes code(text.begin(), text.end());
  const Elf64_Shdr* relocations = findSection(elf, ".rela.text");
  if (relocations == nullptr)
    return code;
  const std::vector symbols = elf.entriesOf<Elf64_Sym>(sectionNamed(elf, ".symtab"));
  for (const Elf64_Rela& relocation : elf.entriesOf<Elf64_Rela>(*relocations)) {
    const uint32_t type = ELF64_R_TYPE(relocation.r_info);
    const std::string_view symbol =
        elf.stringAt(sectionNamed(elf, ".strtab"), symbols.at(ELF64_R_SYM(relocation.r_info)).st_name);
    if (symbol != imageSymbol ||
        (type != object::relocation::Relative32Low && type != object::relocation::Relative32High))
      throw unsupported("LLVM's code for it refers to `{}`", symbol);
    const uint64_t distance = relocation.r_addend - (address + relocation.r_offset);
    const auto half = static_cast<uint32_t>(type == object::relocation::Relative32High ? distance >> 32 : distance);
    std::memcpy(&code.at(relocation.r_offset), &half, sizeof half);
  }
  return code;
}

ByteView CompiledKernel::descriptor() const {
  const object::ElfFile elf(object_);
  return ByteReader(elf.contentsOf(sectionNamed(elf, ".rodata")), "the descriptor").slice(0, object::descriptorBytes);
}

} // namespace drywave::rewrite
