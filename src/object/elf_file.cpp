#include "object/elf_file.h"

#include "support/error.h"

#include <algorithm>

namespace drywave::object {
namespace {

bool hasContents(const Elf64_Shdr& section) { return section.sh_type != SHT_NOBITS && section.sh_type != SHT_NULL; }

} // namespace

ElfFile::ElfFile(ByteView bytes) : file_(bytes, "the ELF file"), header_(file_.readAt<Elf64_Ehdr>(0)) {
  if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB)
    throw invalidInput("the ELF file is not 64-bit and little-endian");
  if (header_.e_shoff == 0)
    throw invalidInput("the ELF file has no section table");
  if (header_.e_shentsize != sizeof(Elf64_Shdr) || (header_.e_phnum != 0 && header_.e_phentsize != sizeof(Elf64_Phdr)))
    throw invalidInput("the ELF file's tables have entries of the wrong size");
  // A count too large for the header is kept in the first section's entry.
  const uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : file_.readAt<Elf64_Shdr>(header_.e_shoff).sh_size;
  sections_ = table<Elf64_Shdr>(header_.e_shoff, count);

  // Sections share no bytes. If they did, a small file could have the same ones read over and over.
  uint64_t total = 0;
  for (const Elf64_Shdr& section : sections_)
    if (hasContents(section) && section.sh_offset <= bytes.size() &&
        section.sh_size <= bytes.size() - section.sh_offset)
      total += section.sh_size;
  if (total > bytes.size())
    throw invalidInput("the ELF file's sections overlap: they claim {} of its {} bytes", total, bytes.size());
}

const Elf64_Shdr& ElfFile::section(uint64_t index) const {
  if (index >= sections_.size())
    throw invalidInput("the ELF file refers to section {} but has only {}", index, sections_.size());
  return sections_[index];
}

std::vector<Elf64_Phdr> ElfFile::segments() const { return table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum); }

std::string_view ElfFile::nameOf(const Elf64_Shdr& section) const {
  const uint32_t names = header_.e_shstrndx == SHN_XINDEX ? this->section(0).sh_link : header_.e_shstrndx;
  return stringAt(this->section(names), section.sh_name);
}

ByteView ElfFile::contentsOf(const Elf64_Shdr& section) const {
  return hasContents(section) ? file_.slice(section.sh_offset, section.sh_size) : ByteView{};
}

std::string_view ElfFile::stringAt(const Elf64_Shdr& stringTable, uint64_t offset) const {
  ByteReader strings(contentsOf(stringTable), "an ELF string table");
  strings.seek(offset);
  return strings.takeCString();
}

std::vector<ByteView> ElfFile::notes(std::string_view owner, uint32_t type) const {
  std::vector<ByteView> found;
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type != SHT_NOTE)
      continue;
    ByteReader reader(contentsOf(section), "an ELF note");
    const auto takePadded = [&](uint32_t size) {
      const ByteView bytes = reader.take(size);
      reader.skip(std::min<uint64_t>(-size % 4, reader.remaining()));
      return bytes;
    };
    while (!reader.atEnd()) {
      const auto note = reader.read<Elf64_Nhdr>();
      const std::string_view name = asText(takePadded(note.n_namesz));
      const ByteView contents = takePadded(note.n_descsz);
      if (note.n_type == type && name.substr(0, name.find('\0')) == owner)
        found.push_back(contents);
    }
  }
  return found;
}

uint64_t ElfFile::extent() const {
  uint64_t end = std::max(header_.e_shoff + sections_.size() * sizeof(Elf64_Shdr),
                          header_.e_phoff + header_.e_phnum * sizeof(Elf64_Phdr));
  for (const Elf64_Shdr& section : sections_)
    if (!contentsOf(section).empty())
      end = std::max(end, section.sh_offset + section.sh_size);
  return end;
}

ByteView ElfFile::tableBytes(uint64_t offset, uint64_t count, uint64_t entrySize) const {
  if (count > UINT32_MAX)
    throw invalidInput("the ELF file claims a table of {} entries", count);
  return file_.slice(offset, count * entrySize);
}

} // namespace drywave::object
