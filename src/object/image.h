#pragma once

#include "object/code_object.h"
#include "object/elf_file.h"

namespace drywave::object {

/// What a code object becomes in memory: its segments, and the words in them that depend on where it lies.
class Image {
public:
  explicit Image(const ElfFile& elf);

  std::span<const Segment> segments() const { return segments_; }
  uint64_t size() const { return size_; }

  /// The file's bytes from `address` to the end of their segment; empty when there are none.
  ByteView bytesAt(uint64_t address, bool executable) const;

  void load(std::span<uint8_t> image, uint64_t base) const;

private:
  struct Relocation {
    uint64_t place = 0;
    uint64_t value = 0;         ///< The symbol plus the addend, for an image at zero.
    bool movesWithImage = true; ///< False for absolute symbols, and for weak ones that are missing.
    bool relativeToPlace = false;
    uint8_t shift = 0, bytes = 8;
    std::string_view missingSymbol;
  };

  void readSegments(const ElfFile& elf);
  void readRelocations(const ElfFile& elf, const Elf64_Shdr& section);
  static Relocation relocationOfType(uint32_t type);

  std::vector<Segment> segments_;
  std::vector<Relocation> relocations_;
  uint64_t size_ = 0;
};

} // namespace drywave::object
