// A relocatable file lacks three things that a reader needs: addresses, a segment, and the words in descriptors and
// line tables that point at code. A copy gets them, with every section left where it lies in the file.
#include "object/relocatable.h"

#include "object/elf_file.h"
#include "object/relocation.h"
#include "support/error.h"

#include <algorithm>

namespace drywave::object {
namespace {

uint64_t addressOf(const Elf64_Shdr& section) { return (section.sh_flags & SHF_ALLOC) != 0 ? section.sh_offset : 0; }

class Layout {
public:
  explicit Layout(ByteView bytes) : elf_(bytes), copy_(bytes.begin(), bytes.end()) {}

  Bytes run() && {
    uint64_t end = 0;
    for (size_t index = 0; Elf64_Shdr section : elf_.sections()) {
      if (section.sh_type == SHT_SYMTAB)
        putAll(section.sh_offset, placedSymbols(section));
      else if (section.sh_type == SHT_RELA)
        relocate(section);
      section.sh_addr = addressOf(section);
      if (section.sh_addr != 0 && section.sh_type != SHT_NOBITS)
        end = std::max(end, section.sh_addr + elf_.contentsOf(section).size());
      put(elf_.header().e_shoff + index++ * sizeof(section), section);
    }
    addSegment(end);
    return std::move(copy_);
  }

private:
  std::vector<Elf64_Sym> placedSymbols(const Elf64_Shdr& table) const {
    std::vector symbols = elf_.entriesOf<Elf64_Sym>(table);
    for (Elf64_Sym& symbol : symbols)
      if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE)
        symbol.st_value += addressOf(elf_.section(symbol.st_shndx));
    return symbols;
  }

  void relocate(const Elf64_Shdr& relocations) {
    const Elf64_Shdr& section = elf_.section(relocations.sh_info);
    if ((section.sh_flags & SHF_EXECINSTR) != 0)
      return;
    const std::vector symbols = placedSymbols(elf_.section(relocations.sh_link));
    for (const Elf64_Rela& entry : elf_.entriesOf<Elf64_Rela>(relocations)) {
      const uint32_t type = ELF64_R_TYPE(entry.r_info), index = ELF64_R_SYM(entry.r_info);
      if (index >= symbols.size())
        throw invalidInput("a relocation of {} names symbol {} of {}", elf_.nameOf(section), index, symbols.size());
      const uint64_t place = section.sh_offset + entry.r_offset, value = symbols[index].st_value + entry.r_addend;
      if (type == relocation::Absolute32)
        put(place, static_cast<uint32_t>(value));
      else if (type == relocation::Absolute64 || type == relocation::Relative64)
        put(place, type == relocation::Relative64 ? value - place : value);
    }
  }

  void addSegment(uint64_t size) {
    Elf64_Ehdr header = elf_.header();
    header.e_type = ET_DYN;
    header.e_phoff = copy_.size();
    header.e_phnum = 1;
    header.e_phentsize = sizeof(Elf64_Phdr);
    put(0, header);
    copy_.resize(copy_.size() + sizeof(Elf64_Phdr));
    put(header.e_phoff, Elf64_Phdr{.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_filesz = size, .p_memsz = size});
  }

  template <typename T>
  void put(uint64_t offset, const T& value) {
    if (offset > copy_.size() || sizeof(T) > copy_.size() - offset)
      throw invalidInput("the relocation at {:#x} lies outside the file", offset);
    std::memcpy(&copy_[offset], &value, sizeof(T));
  }

  void putAll(uint64_t offset, const std::vector<Elf64_Sym>& symbols) {
    for (size_t index = 0; index < symbols.size(); ++index)
      put(offset + index * sizeof(Elf64_Sym), symbols[index]);
  }

  ElfFile elf_;
  Bytes copy_;
};

} // namespace

CodeObject openRelocatable(ByteView bytes) {
  const auto copy = std::make_shared<const Bytes>(Layout(bytes).run());
  return {*copy, copy};
}

} // namespace drywave::object
