#include "rewrite/base/elf_editor.h"

#include "object/relocation.h"
#include "object/symbol_table.h"
#include "support/bits.h"
#include "support/error.h"

#include <algorithm>
#include <set>

namespace drywave::rewrite {
namespace {

constexpr uint64_t sectionAlignment = 256;

/// The others are tables, or describe the old code.
bool isKept(const object::ElfFile& elf, const Elf64_Shdr& section) {
  constexpr std::array<uint32_t, 7> tables{SHT_NOTE,   SHT_DYNSYM, SHT_HASH,   SHT_GNU_HASH,
                                           SHT_STRTAB, SHT_RELA,   SHT_DYNAMIC};
  return (section.sh_flags & SHF_ALLOC) != 0 && std::ranges::count(tables, section.sh_type) == 0 &&
         !elf.nameOf(section).starts_with(".eh_frame");
}

bool isInSection(const Elf64_Sym& symbol) { return symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE; }

} // namespace

ElfEditor::Contents::Contents(const object::ElfFile& elf) : sections(1), symbols(1), exports(1) {
  for (const Elf64_Phdr& header : elf.segments())
    if (header.p_type == PT_LOAD)
      std::ranges::copy(elf.contentsOf(header), std::back_inserter(segments.emplace_back(Segment{header}).contents));

  std::vector<uint16_t> newIndexes;
  for (const Elf64_Shdr& header : elf.sections()) {
    newIndexes.push_back(isKept(elf, header) ? sections.size() : 0);
    if (newIndexes.back() != 0)
      sections.push_back({std::string(elf.nameOf(header)), header});
    else if ((header.sh_flags & SHF_ALLOC) != 0)
      for (Segment& segment : segments)
        if (const uint64_t offset = header.sh_addr - segment.header.p_vaddr; offset < segment.contents.size())
          std::fill_n(&segment.contents[offset], std::min(header.sh_size, segment.contents.size() - offset), 0);
  }

  for (const Elf64_Shdr& table : elf.sections()) {
    if (table.sh_type == SHT_RELA && (table.sh_flags & SHF_ALLOC) != 0)
      std::ranges::copy(elf.entriesOf<Elf64_Rela>(table), std::back_inserter(relocations));
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM)
      continue;
    const std::vector entries = elf.entriesOf<Elf64_Sym>(table);
    for (size_t index = 1; index < entries.size(); ++index) {
      Elf64_Sym entry = entries[index];
      if (isInSection(entry)) {
        entry.st_shndx = entry.st_shndx < newIndexes.size() ? newIndexes[entry.st_shndx] : 0;
        if (entry.st_shndx == 0 && table.sh_type == SHT_SYMTAB)
          continue;
      }
      (table.sh_type == SHT_SYMTAB ? symbols : exports)
          .push_back({std::string(elf.stringAt(elf.section(table.sh_link), entry.st_name)), entry});
    }
  }
  if (symbols.size() == 1)
    symbols = exports;
}

std::optional<uint64_t> ElfEditor::Contents::targetOf(const Elf64_Rela& relocation) const {
  if (ELF64_R_TYPE(relocation.r_info) == object::relocation::ImageBase64)
    return relocation.r_addend;
  const size_t index = ELF64_R_SYM(relocation.r_info);
  if (index >= exports.size() || !isInSection(exports[index].entry))
    return std::nullopt;
  return exports[index].entry.st_value + relocation.r_addend;
}

ElfEditor::ElfEditor(const object::CodeObject& code, const target::TargetId& destination)
    : destination_(destination), elf_(code.bytes()), contents_(elf_) {
  if (destination->isGeneric() && code.version() < 5)
    throw unsupported("a code object of version {} cannot be for a generic target", code.version());
  for (const Elf64_Rela& relocation : contents_.relocations)
    if (code.functionAt(relocation.r_offset) != nullptr)
      throw unsupported("the loader changes the code at {:#x}, so it cannot be moved", relocation.r_offset);
  for (Segment& segment : contents_.segments)
    segment.header.p_flags &= ~PF_X;
  for (Section& section : contents_.sections) {
    if ((section.header.sh_flags & SHF_EXECINSTR) != 0)
      section.name = ".original" + section.name;
    section.header.sh_flags &= ~SHF_EXECINSTR;
  }
}

std::vector<uint64_t> ElfEditor::relocatedAddresses() const {
  std::vector<uint64_t> addresses;
  for (const Elf64_Rela& relocation : contents_.relocations)
    if (const std::optional<uint64_t> address = contents_.targetOf(relocation))
      addresses.push_back(*address);
  return addresses;
}

uint64_t ElfEditor::nextAddress() const {
  const Elf64_Phdr& last = contents_.segments.back().header;
  return roundUp(last.p_vaddr + last.p_memsz, pageBytes);
}

uint16_t ElfEditor::addSection(std::string name, uint64_t flags, uint64_t bytes, Bytes contents) {
  const uint64_t address = nextAddress();
  const uint32_t access = PF_R | ((flags & SHF_WRITE) != 0 ? PF_W : 0) | ((flags & SHF_EXECINSTR) != 0 ? PF_X : 0);
  contents_.sections.push_back({std::move(name),
                                {.sh_type = contents.empty() ? uint32_t{SHT_NOBITS} : SHT_PROGBITS,
                                 .sh_flags = flags | SHF_ALLOC,
                                 .sh_addr = address,
                                 .sh_size = bytes,
                                 .sh_addralign = sectionAlignment}});
  contents_.segments.push_back(
      {{.p_type = PT_LOAD, .p_flags = access, .p_vaddr = address, .p_memsz = bytes}, std::move(contents)});
  return contents_.sections.size() - 1;
}

void ElfEditor::addExport(const Symbol& symbol) {
  if (std::ranges::count(contents_.exports, symbol.name, &Symbol::name) != 0)
    throw invalidInput("the code object already has a symbol {}", symbol.name);
  contents_.exports.push_back(symbol);
}

uint64_t ElfEditor::addGlobal(std::string_view name, uint64_t bytes, ByteView contents) {
  const uint64_t address = nextAddress();
  Bytes initial(contents.begin(), contents.end());
  if (!initial.empty())
    initial.resize(bytes);
  const std::string section = fmt::format("{}.{}", initial.empty() ? ".bss" : ".data", name);
  const Symbol symbol{std::string(name),
                      {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                       .st_other = STV_PROTECTED,
                       .st_shndx = addSection(section, SHF_WRITE, std::max<uint64_t>(bytes, 1), std::move(initial)),
                       .st_value = address,
                       .st_size = bytes}};
  addExport(symbol);
  contents_.symbols.push_back(symbol);
  return address;
}

uint64_t ElfEditor::addImage(const object::CodeObject& other) {
  const uint64_t base = nextAddress();
  const size_t sectionShift = contents_.sections.size() - 1;
  Contents added{object::ElfFile(other.bytes())};
  for (Segment& segment : added.segments) {
    segment.header.p_vaddr += base;
    contents_.segments.push_back(std::move(segment));
  }
  for (Section& section : std::span(added.sections).subspan(1)) {
    section.header.sh_addr += base;
    contents_.sections.push_back({section.name + ".added", section.header});
  }
  for (const Elf64_Rela& relocation : added.relocations) {
    const std::optional<uint64_t> target = added.targetOf(relocation);
    const uint32_t type = ELF64_R_TYPE(relocation.r_info);
    if (!target || (type != object::relocation::Absolute64 && type != object::relocation::ImageBase64))
      throw unsupported("the added code needs something at {:#x} that it does not define", relocation.r_offset);
    contents_.relocations.push_back(
        {relocation.r_offset + base, object::relocation::ImageBase64, static_cast<int64_t>(*target + base)});
  }
  for (Symbol& symbol : added.symbols) {
    if (!isInSection(symbol.entry) || other.findKernel(symbol.name) != nullptr ||
        symbol.name.ends_with(object::descriptorSuffix) || symbol.name.starts_with("__hip_cuid"))
      continue;
    symbol.entry.st_value += base;
    symbol.entry.st_shndx += sectionShift;
    if (ELF64_ST_TYPE(symbol.entry.st_info) == STT_OBJECT && ELF64_ST_BIND(symbol.entry.st_info) == STB_GLOBAL)
      addExport(symbol);
    else
      symbol.entry.st_info = ELF64_ST_INFO(STB_LOCAL, ELF64_ST_TYPE(symbol.entry.st_info));
    contents_.symbols.push_back(symbol);
  }
  return base;
}

std::span<uint8_t, object::descriptorBytes> ElfEditor::descriptorOf(const object::Kernel& kernel) {
  for (Segment& segment : contents_.segments)
    if (const uint64_t offset = kernel.descriptorAddress - segment.header.p_vaddr; offset < segment.contents.size())
      return std::span(segment.contents).subspan(offset).first<object::descriptorBytes>();
  throw invalidInput("the code object has no descriptor of {}", kernel.name);
}

void ElfEditor::replaceCode(Bytes text, const Moves& moves) {
  const uint64_t bytes = text.size();
  const uint16_t section = addSection(".text", SHF_EXECINSTR, bytes, std::move(text));
  const auto moved = [&](uint64_t address) { return moves.contains(address) ? moves.at(address).address : address; };
  for (Elf64_Rela& relocation : contents_.relocations) {
    if (const std::optional<uint64_t> target = contents_.targetOf(relocation)) {
      const bool hasSymbol = ELF64_R_TYPE(relocation.r_info) != object::relocation::ImageBase64;
      relocation.r_addend =
          static_cast<int64_t>(moved(*target) - (hasSymbol ? moved(*target - relocation.r_addend) : 0));
    }
  }

  std::set<uint64_t> named;
  for (std::vector<Symbol>* table : {&contents_.symbols, &contents_.exports}) {
    for (auto& [name, entry] : *table) {
      const auto move = moves.find(entry.st_value);
      if (!isInSection(entry) || (contents_.sections[entry.st_shndx].header.sh_flags & SHF_EXECINSTR) != 0)
        continue;
      if (move == moves.end()) {
        if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC)
          entry.st_info = ELF64_ST_INFO(ELF64_ST_BIND(entry.st_info), STT_NOTYPE);
        continue;
      }
      entry.st_value = move->second.address;
      entry.st_shndx = section;
      if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC || name == move->second.name) {
        entry.st_info = ELF64_ST_INFO(ELF64_ST_BIND(entry.st_info), STT_FUNC);
        entry.st_size = move->second.size;
        named.insert(move->first);
      }
    }
  }
  for (const auto& [old, move] : moves)
    if (move.size != 0 && !named.contains(old))
      contents_.symbols.push_back({move.name,
                                   {.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
                                    .st_shndx = section,
                                    .st_value = move.address,
                                    .st_size = move.size}});
}

} // namespace drywave::rewrite
