// Makes a new code object from an old one. All that is loaded keeps its address, additions follow it, and the tables
// that describe the file are written anew.
#pragma once

#include "object/code_object.h"
#include "object/descriptor.h"
#include "object/elf_file.h"

#include <map>

namespace drywave::rewrite {

class ElfEditor {
public:
  /// Where the code at an old address now lies. A function has a size and a name.
  struct Move {
    Move(uint64_t address, uint64_t size = 0, std::string name = {})
        : address(address), size(size), name(std::move(name)) {}

    uint64_t address, size;
    std::string name;
  };
  using Moves = std::map<uint64_t, Move>;

  /// `code` must outlive the editor.
  ElfEditor(const object::CodeObject& code, const target::TargetId& destination);

  /// What the pointers that the loader fills in point at.
  std::vector<uint64_t> relocatedAddresses() const;

  /// Where the next addition will lie.
  uint64_t nextAddress() const;
  /// As `Rewriter` has them.
  uint64_t addGlobal(std::string_view name, uint64_t bytes, ByteView contents);
  uint64_t addImage(const object::CodeObject& other);
  /// Adds the code, and has symbols and relocations follow the moves. The old code can be read, but no longer run,
  /// and a function that has not moved becomes a mere label.
  void replaceCode(Bytes text, const Moves& moves);

  /// For the fields that `KernelDescriptor` leaves out.
  std::span<uint8_t, object::descriptorBytes> descriptorOf(const object::Kernel& kernel);

  /// `kernels` are those of the old object in their order, with what their descriptors and metadata should say.
  Bytes finish(std::span<const object::Kernel> kernels) &&;

private:
  class Writer;

  static constexpr uint64_t pageBytes = 4096;

  struct Segment {
    Elf64_Phdr header;
    Bytes contents;
  };
  struct Section {
    std::string name;
    Elf64_Shdr header;
  };
  struct Symbol {
    std::string name;
    Elf64_Sym entry; ///< Its section is an index of `sections_`.
  };
  /// What an object holds, without its tables.
  struct Contents {
    std::vector<Segment> segments;
    std::vector<Section> sections;
    std::vector<Symbol> symbols, exports; ///< Each starts with the null symbol.
    std::vector<Elf64_Rela> relocations;  ///< Their symbols are indexes of `exports`.

    explicit Contents(const object::ElfFile& elf);
    /// Empty if it lies in another object.
    std::optional<uint64_t> targetOf(const Elf64_Rela& relocation) const;
  };

  /// In a segment of its own. Returns the section's index.
  uint16_t addSection(std::string name, uint64_t flags, uint64_t bytes, Bytes contents);
  void addExport(const Symbol& symbol);

  target::TargetId destination_;
  object::ElfFile elf_;
  Contents contents_;
};

} // namespace drywave::rewrite
