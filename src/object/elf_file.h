#pragma once

#include "support/byte_reader.h"

#include <elf.h>

#include <string_view>
#include <vector>

namespace drywave::object {

/// The tables of a 64-bit little-endian ELF file, host or GPU. The bytes may lie at any alignment, as they do in a
/// bundle, and every read is checked.
class ElfFile {
public:
  explicit ElfFile(ByteView bytes);

  static bool recognises(ByteView bytes) { return asText(bytes).starts_with(ELFMAG); }

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  const Elf64_Shdr& section(uint64_t index) const;
  std::vector<Elf64_Phdr> segments() const;

  std::string_view nameOf(const Elf64_Shdr& section) const;
  ByteView contentsOf(const Elf64_Shdr& section) const;
  ByteView contentsOf(const Elf64_Phdr& segment) const { return file_.slice(segment.p_offset, segment.p_filesz); }
  std::string_view stringAt(const Elf64_Shdr& stringTable, uint64_t offset) const;

  template <typename Entry>
  std::vector<Entry> entriesOf(const Elf64_Shdr& section) const {
    return table<Entry>(section.sh_offset, section.sh_size / sizeof(Entry));
  }

  /// The contents of the notes with this owner and type.
  std::vector<ByteView> notes(std::string_view owner, uint32_t type) const;

  /// Where the last table or section ends.
  uint64_t extent() const;

private:
  template <typename Entry>
  std::vector<Entry> table(uint64_t offset, uint64_t count) const {
    const ByteView bytes = tableBytes(offset, count, sizeof(Entry));
    std::vector<Entry> entries(count);
    if (count != 0)
      std::memcpy(entries.data(), bytes.data(), bytes.size());
    return entries;
  }

  ByteView tableBytes(uint64_t offset, uint64_t count, uint64_t entrySize) const;

  ByteReader file_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

} // namespace drywave::object
