// The file holds the old and the added segments, one more with the tables that the loader reads, and then those that
// only tools read.

#include "object/identity.h"
#include "rewrite/base/elf_editor.h"
#include "rewrite/base/metadata.h"
#include "support/bits.h"
#include "support/error.h"

#include <algorithm>
#include <utility>

namespace drywave::rewrite {
namespace {

template <typename Entry>
ByteView bytesOf(const std::vector<Entry>& entries) {
  return {reinterpret_cast<const uint8_t*>(entries.data()), entries.size() * sizeof(Entry)};
}

class StringTable {
public:
  uint32_t add(std::string_view name) {
    const size_t offset = name.empty() ? 0 : text_.size();
    if (!name.empty())
      text_.append(name) += '\0';
    return offset;
  }
  ByteView bytes() const { return asBytes(text_); }

private:
  std::string text_{'\0'};
};

uint32_t hashOf(std::string_view name) {
  uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4) + static_cast<uint8_t>(letter);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fff'ffff;
  }
  return hash;
}

} // namespace

class ElfEditor::Writer {
public:
  explicit Writer(ElfEditor& editor) : editor_(editor), contents_(editor.contents_), sections_(contents_.sections) {}

  Bytes run(ByteView notes) && {
    for (const Segment& segment : contents_.segments)
      writeSegment(segment);
    const uint64_t programHeaders = writeLoaderTables(notes);
    writeSymbols(".symtab", ".strtab", SHT_SYMTAB, contents_.symbols);
    writeHeaders(programHeaders);
    return std::move(file_);
  }

private:
  uint64_t append(ByteView bytes, uint64_t alignment) {
    file_.resize(roundUp(file_.size(), alignment));
    file_.insert(file_.end(), bytes.begin(), bytes.end());
    return file_.size() - bytes.size();
  }

  /// Offsets and addresses agree within a page. Only the segment at zero holds the file's header.
  void writeSegment(const Segment& segment) {
    Elf64_Phdr header = segment.header;
    const bool holdsHeader = file_.empty() && header.p_vaddr == 0 && header.p_offset == 0;
    file_.resize(std::max(file_.size(), holdsHeader ? 0 : sizeof(Elf64_Ehdr)));
    file_.resize(file_.size() + (header.p_vaddr - file_.size()) % pageBytes);
    header.p_offset = append(segment.contents, 1);
    header.p_paddr = header.p_vaddr;
    header.p_filesz = segment.contents.size();
    header.p_align = pageBytes;
    loads_.push_back(header);
    for (Section& section : std::span(sections_).subspan(1))
      if (const uint64_t offset = section.header.sh_addr - header.p_vaddr; offset <= header.p_memsz)
        section.header.sh_offset = header.p_offset + std::min(offset, header.p_filesz);
  }

  Elf64_Shdr& writeTable(std::string name, uint32_t type, ByteView bytes, uint64_t entryBytes = 0, uint32_t link = 0) {
    const uint64_t alignment = type == SHT_STRTAB ? 1 : type == SHT_NOTE || type == SHT_HASH ? 4 : 8;
    const uint64_t offset = append(bytes, alignment);
    return sections_
        .emplace_back(Section{std::move(name),
                              {.sh_type = type,
                               .sh_flags = loadedAt_ ? uint64_t{SHF_ALLOC} : 0,
                               .sh_addr = loadedAt_ ? offset + *loadedAt_ : 0,
                               .sh_offset = offset,
                               .sh_size = bytes.size(),
                               .sh_link = link,
                               .sh_addralign = alignment,
                               .sh_entsize = entryBytes}})
        .header;
  }

  /// Their names come first, and the symbols are the last section.
  void writeSymbols(std::string name, std::string namesName, uint32_t type, std::vector<Symbol>& symbols) {
    const auto isLocal = [](const Symbol& symbol) { return ELF64_ST_BIND(symbol.entry.st_info) == STB_LOCAL; };
    if (type == SHT_SYMTAB) {
      std::vector<Symbol> localsFirst;
      std::ranges::copy_if(symbols, std::back_inserter(localsFirst), isLocal);
      std::ranges::remove_copy_if(symbols, std::back_inserter(localsFirst), isLocal);
      symbols = std::move(localsFirst);
    }
    StringTable names;
    std::vector<Elf64_Sym> entries;
    for (const Symbol& symbol : symbols)
      entries.emplace_back(symbol.entry).st_name = names.add(symbol.name);
    writeTable(std::move(namesName), SHT_STRTAB, names.bytes());
    writeTable(std::move(name), type, bytesOf(entries), sizeof(Elf64_Sym), sections_.size() - 1).sh_info =
        std::ranges::count_if(symbols, isLocal);
  }

  /// A count of buckets and one of symbols, the first symbol of each bucket, and the next of each symbol.
  std::vector<uint32_t> hashTable() const {
    const auto count = static_cast<uint32_t>(contents_.exports.size());
    std::vector<uint32_t> table(2 + (2 * count));
    table[0] = table[1] = count;
    for (uint32_t index = 1; index < count; ++index)
      table[2 + count + index] = std::exchange(table[2 + (hashOf(contents_.exports[index].name) % count)], index);
    return table;
  }

  Elf64_Phdr segmentOf(uint32_t type, uint64_t offset, uint64_t bytes, uint64_t alignment) const {
    return {type, PF_R, offset, offset + *loadedAt_, offset + *loadedAt_, bytes, bytes, alignment};
  }

  /// Returns the offset of the program headers, which are among them.
  uint64_t writeLoaderTables(ByteView notes) {
    const size_t headerCount = loads_.size() + (notes.empty() ? 3 : 4);
    const uint64_t start = append(Bytes(headerCount * sizeof(Elf64_Phdr)), pageBytes);
    loadedAt_ = editor_.nextAddress() - start;
    std::vector headers{segmentOf(PT_PHDR, start, headerCount * sizeof(Elf64_Phdr), 8)};
    std::vector<Elf64_Phdr> others;
    if (!notes.empty())
      others.push_back(segmentOf(PT_NOTE, writeTable(".note", SHT_NOTE, notes).sh_offset, notes.size(), 4));

    writeSymbols(".dynsym", ".dynstr", SHT_DYNSYM, contents_.exports);
    const uint32_t symbols = sections_.size() - 1, names = symbols - 1;
    std::vector<Elf64_Dyn> dynamic{{DT_SYMTAB, {sections_[symbols].header.sh_addr}},
                                   {DT_SYMENT, {sizeof(Elf64_Sym)}},
                                   {DT_STRTAB, {sections_[names].header.sh_addr}},
                                   {DT_STRSZ, {sections_[names].header.sh_size}}};
    dynamic.push_back({DT_HASH, {writeTable(".hash", SHT_HASH, bytesOf(hashTable()), 4, symbols).sh_addr}});
    if (const ByteView relocations = bytesOf(contents_.relocations); !relocations.empty()) {
      dynamic.push_back(
          {DT_RELA, {writeTable(".rela.dyn", SHT_RELA, relocations, sizeof(Elf64_Rela), symbols).sh_addr}});
      dynamic.push_back({DT_RELASZ, {relocations.size()}});
      dynamic.push_back({DT_RELAENT, {sizeof(Elf64_Rela)}});
    }
    dynamic.push_back({DT_NULL, {}});
    const Elf64_Shdr& written = writeTable(".dynamic", SHT_DYNAMIC, bytesOf(dynamic), sizeof(Elf64_Dyn), names);
    others.push_back(segmentOf(PT_DYNAMIC, written.sh_offset, written.sh_size, 8));

    loads_.push_back(segmentOf(PT_LOAD, start, file_.size() - start, pageBytes));
    headers.insert(headers.end(), loads_.begin(), loads_.end());
    headers.insert(headers.end(), others.begin(), others.end());
    std::ranges::copy(bytesOf(headers), &file_[start]);
    headerCount_ = headers.size();
    loadedAt_.reset();
    return start;
  }

  void writeHeaders(uint64_t programHeaders) {
    constexpr uint8_t version6 = 4;
    StringTable names;
    const uint32_t ownName = names.add(".shstrtab");
    for (Section& section : sections_)
      section.header.sh_name = names.add(section.name);
    writeTable({}, SHT_STRTAB, names.bytes()).sh_name = ownName;
    std::vector<Elf64_Shdr> sections;
    std::ranges::transform(sections_, std::back_inserter(sections), &Section::header);

    Elf64_Ehdr header = editor_.elf_.header();
    header.e_flags = object::flagsOf(editor_.destination_);
    if (editor_.destination_->isGeneric())
      header.e_ident[EI_ABIVERSION] = version6;
    header.e_phoff = programHeaders;
    header.e_phnum = headerCount_;
    header.e_shoff = append(bytesOf(sections), 8);
    header.e_shnum = sections.size();
    header.e_shstrndx = sections.size() - 1;
    std::memcpy(file_.data(), &header, sizeof(header));
  }

  ElfEditor& editor_;
  Contents& contents_;
  std::vector<Section>& sections_;
  Bytes file_;
  std::vector<Elf64_Phdr> loads_;
  std::optional<uint64_t> loadedAt_; ///< What an offset differs from its address by, while tables are to be loaded.
  size_t headerCount_ = 0;
};

Bytes ElfEditor::finish(std::span<const object::Kernel> kernels) && {
  for (const object::Kernel& kernel : kernels)
    object::encodeDescriptor(descriptorOf(kernel), kernel.descriptorAddress, kernel.descriptor, *destination_.target);
  return Writer(*this).run(updatedNotes(elf_, destination_, kernels));
}

} // namespace drywave::rewrite
