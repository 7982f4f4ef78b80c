#include "object/code_object.h"

#include "object/descriptor.h"
#include "object/identity.h"
#include "object/image.h"
#include "object/inventory.h"
#include "object/line_table.h"
#include "object/metadata.h"
#include "object/symbol_table.h"
#include "support/error.h"

#include <llvm/Demangle/Demangle.h>

#include <unordered_set>

namespace drywave::object {
namespace {

constexpr uint8_t hsaOsAbi = 64;
/// The demangler takes stack for each letter.
constexpr size_t longestDemangled = 16 << 10;

ElfFile openLinkedGpuCode(ByteView bytes) {
  if (isBitcode(bytes))
    throw invalidInput("this is LLVM IR, as -fgpu-rdc leaves it, not machine code; link it first");
  if (!ElfFile::recognises(bytes))
    throw invalidInput("this is no code object: it does not start like an ELF file");
  ElfFile elf(bytes);
  if (!isGpuCode(elf))
    throw invalidInput("this is no code object: the ELF file is for machine {}", elf.header().e_machine);
  if (elf.header().e_ident[EI_OSABI] != hsaOsAbi)
    throw unsupported("the code object was not built for amdgcn-amd-amdhsa");
  if (elf.header().e_type != ET_DYN)
    throw invalidInput("the code object is not linked; link it with `ld.lld -shared`");
  return elf;
}

unsigned versionOf(const ElfFile& elf) {
  const unsigned version = elf.header().e_ident[EI_ABIVERSION] + 2;
  if (version < 4 || version > 6)
    throw unsupported("the code object has version {}; drywave reads versions 4 to 6", version);
  return version;
}

target::TargetId knownTargetOf(const ElfFile& elf) {
  if (const auto id = targetOf(elf))
    return *id;
  throw unsupported("the code object is for {}, which drywave does not emulate", targetNameOf(elf));
}

} // namespace

struct CodeObject::Contents {
  ByteView bytes;
  std::shared_ptr<const void> owner;
  ElfFile elf = openLinkedGpuCode(bytes);
  unsigned version = versionOf(elf);
  target::TargetId target = knownTargetOf(elf);
  Image image{elf};
  SymbolTable symbols{elf};
  LineTable lines{bytes};
  std::vector<Kernel> kernels;
  std::unordered_map<std::string_view, const Kernel*> kernelsByName;
  std::vector<std::string> printfFormats;

  Contents(ByteView bytes, std::shared_ptr<const void> owner) : bytes(bytes), owner(std::move(owner)) {
    Metadata metadata = readMetadata(elf);
    printfFormats = std::move(metadata.printfFormats);
    for (Metadata::KernelEntry& entry : metadata.kernels)
      addKernel(std::move(entry.kernel), entry.descriptorSymbol);
    addKernelsWithoutMetadata();
    for (const Kernel& kernel : kernels)
      kernelsByName.try_emplace(kernel.name, &kernel);
  }

  void addKernel(Kernel kernel, std::string_view descriptorSymbol) {
    try {
      const Symbol* symbol = symbols.find(descriptorSymbol);
      if (symbol == nullptr)
        throw invalidInput("its descriptor {} is missing", descriptorSymbol);
      kernel.descriptorAddress = symbol->address;
      kernel.descriptor = decodeDescriptor(image.bytesAt(symbol->address, false), symbol->address, *target.target);
      if (image.bytesAt(kernel.descriptor.entry, true).empty())
        throw invalidInput("its entry point {:#x} lies outside the code", kernel.descriptor.entry);
    } catch (const Error& error) {
      throw error.within("kernel " + kernel.name);
    }
    if (!kernel.hasMetadata)
      kernel.kernargBytes = kernel.descriptor.kernargBytes;
    kernels.push_back(std::move(kernel));
  }

  void addKernelsWithoutMetadata() {
    std::unordered_set<uint64_t> described;
    for (const Kernel& kernel : kernels)
      described.insert(kernel.descriptorAddress);
    for (const Symbol& symbol : symbols.all()) {
      if (symbol.name.ends_with(descriptorSuffix) && !described.contains(symbol.address)) {
        const std::string_view name = symbol.name.substr(0, symbol.name.size() - descriptorSuffix.size());
        addKernel({.name = std::string(name), .kernargAlign = 16}, symbol.name);
      }
    }
  }
};

CodeObject::CodeObject(ByteView bytes, std::shared_ptr<const void> owner)
    : contents_(std::make_unique<Contents>(bytes, std::move(owner))) {}
CodeObject::CodeObject(CodeObject&&) noexcept = default;
CodeObject& CodeObject::operator=(CodeObject&&) noexcept = default;
CodeObject::~CodeObject() = default;

ByteView CodeObject::bytes() const { return contents_->bytes; }
const target::TargetId& CodeObject::target() const { return contents_->target; }
unsigned CodeObject::version() const { return contents_->version; }
std::span<const std::string> CodeObject::printfFormats() const { return contents_->printfFormats; }

std::span<const Kernel> CodeObject::kernels() const { return contents_->kernels; }

const Kernel* CodeObject::findKernel(std::string_view name) const {
  const auto found = contents_->kernelsByName.find(name);
  return found == contents_->kernelsByName.end() ? nullptr : found->second;
}

std::span<const Symbol> CodeObject::symbols() const { return contents_->symbols.all(); }
const Symbol* CodeObject::findSymbol(std::string_view name) const { return contents_->symbols.find(name); }
const Symbol* CodeObject::functionAt(uint64_t address) const { return contents_->symbols.functionAt(address); }

std::span<const Segment> CodeObject::segments() const { return contents_->image.segments(); }
uint64_t CodeObject::imageSize() const { return contents_->image.size(); }
void CodeObject::load(std::span<uint8_t> image) const { load(image, reinterpret_cast<uintptr_t>(image.data())); }
void CodeObject::load(std::span<uint8_t> image, uint64_t address) const { contents_->image.load(image, address); }
ByteView CodeObject::codeAt(uint64_t address) const { return contents_->image.bytesAt(address, true); }

std::vector<SourceLine> CodeObject::sourceLines(uint64_t address) const { return contents_->lines.linesAt(address); }

std::string demangle(std::string_view name) {
  // A SYCL kernel has the symbol of a type's name, and a twin for launches whose ids do not start at zero.
  constexpr std::string_view typeName = "typeinfo name for ", twin = "_with_offset";
  if (!name.starts_with("_Z") || name.size() > longestDemangled)
    return std::string(name);
  std::string text = llvm::demangle(name);
  if (text == name && name.starts_with("_ZTS") && name.ends_with(twin))
    return demangle(name.substr(0, name.size() - twin.size())).append(twin);
  return text.starts_with(typeName) ? text.substr(typeName.size()) : text;
}

} // namespace drywave::object
