#include "object/line_table.h"

#include "object/compression.h"
#include "support/error.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/MemoryBuffer.h>

namespace drywave::object {
namespace {

using Sections = llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>>;

std::unique_ptr<llvm::MemoryBuffer> readSection(const ElfFile& elf, const Elf64_Shdr& section) {
  const ByteView contents = elf.contentsOf(section);
  if ((section.sh_flags & SHF_COMPRESSED) == 0)
    return llvm::MemoryBuffer::getMemBuffer(asText(contents), "", false);
  ByteReader reader(contents, "a compressed section");
  const auto header = reader.read<Elf64_Chdr>();
  const Compression method = header.ch_type == ELFCOMPRESS_ZLIB ? Compression::Zlib : Compression::Zstd;
  const Decompressed plain = decompress(method, reader.take(reader.remaining()), header.ch_size);
  return llvm::MemoryBuffer::getMemBufferCopy(asText(plain.bytes));
}

/// None at all when one of them is damaged.
Sections readDebugSections(const ElfFile& elf) try {
  Sections sections;
  for (const Elf64_Shdr& section : elf.sections())
    if (const std::string_view name = elf.nameOf(section); name.starts_with(".debug_"))
      sections[name.substr(1)] = readSection(elf, section);
  return sections;
} catch (const Error&) {
  return {};
}

} // namespace

struct LineTable::Dwarf {
  Sections sections;
  std::unique_ptr<llvm::DWARFContext> context =
      llvm::DWARFContext::create(sections, sizeof(uint64_t), true, llvm::consumeError, llvm::consumeError);
};

LineTable::LineTable(const ElfFile& elf) : elf_(elf) {}

LineTable::~LineTable() = default;

std::vector<SourceLine> LineTable::linesAt(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  if (!dwarf_)
    dwarf_ = std::make_unique<Dwarf>(readDebugSections(elf_));

  const llvm::DILineInfoSpecifier wanted(llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                                         llvm::DINameKind::LinkageName);
  const llvm::DIInliningInfo frames = dwarf_->context->getInliningInfoForAddress({address}, wanted);
  std::vector<SourceLine> lines;
  for (uint32_t i = 0; i < frames.getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& frame = frames.getFrame(i);
    if (frame.FileName == llvm::DILineInfo::BadString)
      continue;
    const bool named = frame.FunctionName != llvm::DILineInfo::BadString;
    lines.push_back({frame.FileName, named ? demangle(frame.FunctionName) : "", frame.Line, frame.Column});
  }
  return lines;
}

} // namespace drywave::object
