// Of COFF, only the layouts are LLVM's: its reader follows damaged offsets out of the file.
#include "object/foreign_files.h"

#include "object/elf_file.h"
#include "support/error.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/COFF.h>

namespace drywave::object {
namespace {

void check(llvm::Error error) {
  if (error)
    throw invalidInput("the archive is damaged: {}", llvm::toString(std::move(error)));
}

template <typename T>
T checked(llvm::Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

bool isPe(ByteView bytes) { return asText(bytes).starts_with("MZ"); }
/// An object with more sections than 16 bits can count.
bool isBigObject(ByteView bytes) { return asText(bytes).starts_with(std::string_view("\0\0\xff\xff", 4)); }

struct CoffTables {
  uint64_t sections = 0, strings = 0;
};

/// Leaves `file` at its section table.
CoffTables readCoffHeaders(ByteView bytes, ByteReader& file) {
  const auto tablesOf = [](const auto& header, uint64_t symbolBytes) {
    return CoffTables{header.NumberOfSections, header.PointerToSymbolTable + header.NumberOfSymbols * symbolBytes};
  };
  if (isBigObject(bytes))
    return tablesOf(file.read<llvm::object::coff_bigobj_file_header>(), llvm::COFF::Symbol32Size);
  if (isPe(bytes)) {
    file.seek(file.read<llvm::object::dos_header>().AddressOfNewExeHeader);
    if (file.read<uint32_t>() != 'P' + ('E' << 8))
      throw invalidInput("this starts like a PE file, but lacks its signature");
  }
  const auto header = file.read<llvm::object::coff_file_header>();
  file.skip(header.SizeOfOptionalHeader);
  return tablesOf(header, llvm::COFF::Symbol16Size);
}

/// A long name is "/" and its offset among the strings, or "//" and that offset in base 64.
std::string_view nameOf(const llvm::object::coff_section& section, ByteReader file, uint64_t strings) {
  const std::string_view name(section.Name, strnlen(section.Name, sizeof(section.Name)));
  if (!name.starts_with('/') || strings == 0)
    return name;
  const bool base64 = name.starts_with("//");
  const std::string_view digits =
      base64 ? "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" : "0123456789";
  uint64_t offset = 0;
  for (const char digit : name.substr(base64 ? 2 : 1)) {
    if (!digits.contains(digit))
      return name;
    offset = offset * digits.size() + digits.find(digit);
  }
  file.seek(strings + offset);
  return file.takeCString();
}

std::vector<NamedBytes> coffSections(ByteView bytes) {
  ByteReader file(bytes, isPe(bytes) ? "the PE file" : "the COFF file");
  const CoffTables tables = readCoffHeaders(bytes, file);
  std::vector<NamedBytes> sections;
  for (uint64_t left = tables.sections; left != 0; --left) {
    const auto section = file.read<llvm::object::coff_section>();
    const uint32_t stored = section.SizeOfRawData; // A PE file rounds it up.
    const uint32_t size = isPe(bytes) ? std::min<uint32_t>(stored, section.VirtualSize) : stored;
    if (section.PointerToRawData != 0)
      sections.push_back(
          {std::string(nameOf(section, file, tables.strings)), file.slice(section.PointerToRawData, size)});
  }
  return sections;
}

std::vector<NamedBytes> sectionsOf(const ElfFile& elf) {
  std::vector<NamedBytes> sections;
  for (const Elf64_Shdr& section : elf.sections())
    sections.push_back({std::string(elf.nameOf(section)), elf.contentsOf(section)});
  return sections;
}

} // namespace

bool isArchive(ByteView bytes) {
  return asText(bytes).starts_with(llvm::object::ArchiveMagic) ||
         asText(bytes).starts_with(llvm::object::ThinArchiveMagic);
}

std::vector<NamedBytes> archiveMembers(ByteView bytes) {
  const auto file = checked(llvm::object::Archive::create(llvm::MemoryBufferRef(asText(bytes), "")));
  if (file->isThin())
    throw invalidInput("this is a thin archive, which only names its members; give one of those files");
  std::vector<llvm::object::Archive::Child> children;
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child& child : file->children(error))
    children.push_back(child);
  check(std::move(error));

  std::vector<NamedBytes> members;
  for (const llvm::object::Archive::Child& child : children) {
    const NamedBytes member{checked(child.getName()).str(), asBytes(checked(child.getBuffer()))};
    // LLVM finds a member that is too long only on the step to the next one.
    if (member.bytes.size() > static_cast<size_t>(bytes.data() + bytes.size() - member.bytes.data()))
      throw invalidInput("the archive ends inside its member {}", member.name);
    members.push_back(member);
  }
  return members;
}

bool isCoff(ByteView bytes) {
  const llvm::file_magic magic = llvm::identify_magic(llvm::StringRef(asText(bytes)));
  // LLVM takes two zeros for an object of an unknown machine, which would make one of any blank file.
  return isPe(bytes) || (magic == llvm::file_magic::coff_object && (bytes[0] != 0 || isBigObject(bytes)));
}

std::vector<NamedBytes> hostSections(ByteView bytes) {
  if (ElfFile::recognises(bytes))
    return sectionsOf(ElfFile(bytes));
  return isCoff(bytes) ? coffSections(bytes) : std::vector<NamedBytes>();
}

} // namespace drywave::object
