// A fatbin is a header with the size of its body, and then entries: each a header of its own and a payload, which is
// one translation unit for one architecture. nvcc gives fatbins a section, but vendors also keep them among constants
// and resources, so the whole file is searched for the header. Where fatbins belong, one that does not read is damage.
// Anywhere else it is a coincidence, such as the constant that a loader compares with.
#include "object/fatbin.h"

#include "object/elf_file.h"
#include "object/foreign_files.h"
#include "object/identity.h"
#include "object/offload_bundle.h"
#include "object/ptx_outline.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/text_file.h"

#include <algorithm>
#include <array>
#include <utility>

namespace drywave::object {
namespace {

using Kind = NvidiaModule::Kind;

/// The magic number, version 1, and the header's size.
constexpr std::string_view signature{"\x50\xed\x55\xba\x01\x00\x10\x00", 8};

struct EntryHeader {
  uint16_t kind, version;
  uint32_t headerBytes;
  uint64_t paddedBytes;
  uint32_t compressedBytes;
  std::array<uint32_t, 2> unread;
  uint32_t sm;
  uint64_t name, flags, reserved, plainBytes;
};

NvidiaModule takeEntry(ByteReader& body) {
  constexpr uint64_t lz4Flag = 0x2000, zstdFlag = 0x8000;
  const auto header = body.readAt<EntryHeader>(body.offset());
  if (header.headerBytes < sizeof(EntryHeader))
    throw invalidInput("the fatbin has an entry whose header claims only {} bytes", header.headerBytes);
  body.skip(header.headerBytes);
  NvidiaModule module{.kind = header.kind == 1   ? Kind::Ptx
                              : header.kind == 2 ? Kind::Cubin
                                                 : Kind::Other,
                      .sm = header.sm,
                      .stored = body.take(header.paddedBytes),
                      .plainBytes = header.paddedBytes};
  // Only NVIDIA's own tools can expand the other kinds, whatever their flags say.
  if (module.kind != Kind::Other && (header.flags & (lz4Flag | zstdFlag)) != 0) {
    module.compression = (header.flags & zstdFlag) != 0 ? Compression::Zstd : Compression::Lz4;
    module.stored = ByteReader(module.stored, "the fatbin's entry").take(header.compressedBytes);
    module.plainBytes = header.plainBytes;
  }
  return module;
}

bool contains(ByteView outer, const uint8_t* place) {
  return place >= outer.data() && place < outer.data() + outer.size();
}

bool isForFatbins(std::string_view section) {
  // A PE file keeps eight letters of a name.
  return section.starts_with(".nv_fatb") || section.starts_with("__nv_rel");
}

class FatbinSearch {
public:
  std::vector<NvidiaModule> modules;

  void readFile(ByteView bytes, const std::string& member) {
    if (isOffloadBundle(bytes) || (ElfFile::recognises(bytes) && isGpuCode(ElfFile(bytes))))
      return;
    member_ = member;
    homes_.clear();
    const std::vector<NamedBytes> sections = hostSections(bytes);
    if (asText(bytes).starts_with(signature))
      homes_.push_back(bytes);
    for (const NamedBytes& section : sections)
      if (isForFatbins(section.name))
        homes_.push_back(section.bytes);

    // AMD's code can take gigabytes, none of which needs reading here.
    const auto amd = std::ranges::find(sections, ".hip_fatbin", &NamedBytes::name);
    if (amd == sections.end() || amd->bytes.empty()) {
      scan(bytes);
      return;
    }
    scan({bytes.data(), amd->bytes.data()});
    scan({amd->bytes.data() + amd->bytes.size(), bytes.data() + bytes.size()});
  }

private:
  void scan(ByteView rest) {
    for (size_t at = 0; (at = asText(rest).find(signature)) != std::string_view::npos;) {
      rest = rest.subspan(at);
      const auto home = std::ranges::find_if(homes_, [&](ByteView each) { return contains(each, rest.data()); });
      const size_t room = home == homes_.end() ? rest.size() : home->data() + home->size() - rest.data();
      try {
        rest = rest.subspan(readFatbin(rest.first(std::min(room, rest.size()))));
      } catch (const Error& error) {
        if (home != homes_.end())
          throw error.within(fmt::format("fatbin {}", fatbins_ + 1));
        rest = rest.subspan(signature.size());
      }
    }
  }

  /// Returns its size.
  uint64_t readFatbin(ByteView start) {
    ByteReader file(start, "the fatbin");
    file.skip(signature.size());
    ByteReader body(file.take(file.read<uint64_t>()), "the fatbin");
    std::vector<NvidiaModule> entries;
    while (!body.atEnd())
      entries.push_back(takeEntry(body));
    fatbins_ += entries.empty() ? 0 : 1;
    for (NvidiaModule& entry : entries) {
      entry.number = modules.size() + 1;
      entry.fatbin = fatbins_;
      entry.member = member_;
      modules.push_back(std::move(entry));
    }
    return file.offset();
  }

  std::string member_;
  std::vector<ByteView> homes_; ///< Where a signature cannot be a coincidence.
  unsigned fatbins_ = 0;
};

std::vector<std::string> kernelsOfCubin(const ElfFile& elf) {
  constexpr uint8_t entryPoint = 0x10;
  std::vector<std::string> kernels;
  for (const Elf64_Shdr& section : elf.sections())
    if (section.sh_type == SHT_SYMTAB)
      for (const Elf64_Sym& symbol : elf.entriesOf<Elf64_Sym>(section))
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & entryPoint) != 0 && symbol.st_shndx != 0)
          kernels.emplace_back(elf.stringAt(elf.section(section.sh_link), symbol.st_name));
  return kernels;
}

} // namespace

std::string NvidiaModule::architecture() const { return fmt::format("sm_{}", sm); }

std::string NvidiaModule::str() const {
  constexpr std::array names{"PTX", "machine code", "other code"};
  return fmt::format("module {} ({} for {}{})", number, names[std::to_underlying(kind)], architecture(),
                     member.empty() ? "" : ", in " + member);
}

Bytes NvidiaModule::contents() const try {
  limits::checkSize("what it claims to hold", plainBytes, limits::unpackedNvidiaModule);
  Bytes bytes = compression ? decompress(*compression, stored, plainBytes).bytes : Bytes(stored.begin(), stored.end());
  if (kind == Kind::Ptx && hasByteOrderMark(bytes)) {
    const std::string text = decodeText(bytes);
    bytes.assign(text.begin(), text.end());
  }
  while (kind == Kind::Ptx && !bytes.empty() && bytes.back() == 0)
    bytes.pop_back();
  return bytes;
} catch (const Error& error) {
  throw error.within(str());
}

std::vector<std::string> NvidiaModule::kernelsIn(ByteView contents) const try {
  if (kind == Kind::Ptx)
    return kernelsOfPtx(asText(contents));
  return kind == Kind::Cubin && ElfFile::recognises(contents) ? kernelsOfCubin(ElfFile(contents))
                                                              : std::vector<std::string>();
} catch (const Error& error) {
  throw error.within(str());
}

std::vector<NvidiaModule> findNvidiaModules(ByteView file) {
  if (const std::optional<unsigned> sm = targetOfPtx(hasByteOrderMark(file) ? decodeText(file) : asText(file)))
    return {{.number = 1, .fatbin = 1, .sm = *sm, .stored = file, .plainBytes = file.size()}};
  FatbinSearch search;
  if (!isArchive(file)) {
    search.readFile(file, "");
    return std::move(search.modules);
  }
  for (const NamedBytes& member : archiveMembers(file)) {
    try {
      search.readFile(member.bytes, member.name);
    } catch (const Error& error) {
      throw error.within(member.name);
    }
  }
  return std::move(search.modules);
}

} // namespace drywave::object
