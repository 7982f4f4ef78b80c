#include "object/image.h"

#include "object/relocation.h"
#include "support/error.h"

#include <algorithm>

namespace drywave::object {
namespace {

/// More than any GPU has.
constexpr uint64_t maxImageBytes = uint64_t{1} << 40;
/// A linker may round a segment's end up to a page.
constexpr uint64_t maxPageBytes = 1 << 16;

bool fits(uint64_t offset, uint64_t size, uint64_t limit) { return offset <= limit && size <= limit - offset; }

/// The sections bear witness to the image's size, so that one damaged number cannot ask for terabytes.
uint64_t endOfSections(const ElfFile& elf) {
  uint64_t end = 0;
  for (const Elf64_Shdr& section : elf.sections())
    if ((section.sh_flags & SHF_ALLOC) != 0 && fits(section.sh_addr, section.sh_size, maxImageBytes))
      end = std::max(end, section.sh_addr + section.sh_size);
  return end;
}

} // namespace

Image::Image(const ElfFile& elf) {
  readSegments(elf);
  for (const Elf64_Shdr& section : elf.sections()) {
    if ((section.sh_flags & SHF_ALLOC) == 0)
      continue;
    if (section.sh_type == SHT_RELA)
      readRelocations(elf, section);
    else if (section.sh_type == SHT_REL || section.sh_type == SHT_RELR)
      throw unsupported("the code object has relocations without addends ({})", elf.nameOf(section));
  }
}

void Image::readSegments(const ElfFile& elf) {
  const uint64_t limit = endOfSections(elf) + maxPageBytes;
  for (const Elf64_Phdr& segment : elf.segments()) {
    if (segment.p_type != PT_LOAD)
      continue;
    if (segment.p_filesz > segment.p_memsz || !fits(segment.p_vaddr, segment.p_memsz, limit))
      throw invalidInput("the segment at {:#x} has an impossible size of {} bytes", segment.p_vaddr, segment.p_memsz);
    if (segment.p_vaddr < size_)
      throw invalidInput("the segment at {:#x} starts before the previous one ends", segment.p_vaddr);
    segments_.push_back({segment.p_vaddr, segment.p_memsz, elf.contentsOf(segment), (segment.p_flags & PF_W) != 0,
                         (segment.p_flags & PF_X) != 0});
    size_ = segment.p_vaddr + segment.p_memsz;
  }
  if (segments_.empty())
    throw invalidInput("the code object has nothing to load");
}

Image::Relocation Image::relocationOfType(uint32_t type) {
  switch (type) {
  case relocation::Absolute64:
  case relocation::ImageBase64:
    return {};
  case relocation::Absolute32:
  case relocation::Absolute32Low:
    return {.bytes = 4};
  case relocation::Absolute32High:
    return {.shift = 32, .bytes = 4};
  case relocation::Relative64:
    return {.relativeToPlace = true};
  case relocation::Relative32:
  case relocation::Relative32Low:
    return {.relativeToPlace = true, .bytes = 4};
  case relocation::Relative32High:
    return {.relativeToPlace = true, .shift = 32, .bytes = 4};
  default:
    throw invalidInput("relocation type {} has no place in a linked code object", type);
  }
}

void Image::readRelocations(const ElfFile& elf, const Elf64_Shdr& section) {
  const Elf64_Shdr& symbolTable = elf.section(section.sh_link);
  const std::vector symbols = elf.entriesOf<Elf64_Sym>(symbolTable);
  for (const Elf64_Rela& entry : elf.entriesOf<Elf64_Rela>(section)) {
    const uint32_t type = ELF64_R_TYPE(entry.r_info), index = ELF64_R_SYM(entry.r_info);
    if (type == relocation::None)
      continue;
    Relocation relocation = relocationOfType(type);
    relocation.place = entry.r_offset;
    relocation.value = entry.r_addend;
    if (!fits(relocation.place, relocation.bytes, size_))
      throw invalidInput("the relocation at {:#x} lies outside the image", relocation.place);
    if (type != relocation::ImageBase64) {
      if (index >= symbols.size())
        throw invalidInput("the relocation at {:#x} names symbol {} of {}", relocation.place, index, symbols.size());
      const Elf64_Sym& symbol = symbols[index];
      relocation.value += symbol.st_value;
      relocation.movesWithImage = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS;
      if (symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)
        relocation.missingSymbol = elf.stringAt(elf.section(symbolTable.sh_link), symbol.st_name);
    }
    relocations_.push_back(relocation);
  }
}

ByteView Image::bytesAt(uint64_t address, bool executable) const {
  for (const Segment& segment : segments_)
    if (address - segment.address < segment.contents.size() && (segment.executable || !executable))
      return segment.contents.subspan(address - segment.address);
  return {};
}

void Image::load(std::span<uint8_t> image, uint64_t base) const {
  if (image.size() < size_)
    throw invalidInput("the code object needs {} bytes, but is given {}", size_, image.size());
  for (const Segment& segment : segments_)
    std::ranges::copy(segment.contents, image.data() + segment.address);
  for (const Relocation& relocation : relocations_) {
    if (!relocation.missingSymbol.empty())
      throw invalidInput("the code object uses {}, which it does not define", demangle(relocation.missingSymbol));
    uint64_t value = relocation.value + (relocation.movesWithImage ? base : 0);
    if (relocation.relativeToPlace)
      value -= base + relocation.place;
    value >>= relocation.shift;
    std::memcpy(&image[relocation.place], &value, relocation.bytes);
  }
}

} // namespace drywave::object
