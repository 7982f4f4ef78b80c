#include "provision/linkage.h"

#include "object/elf_file.h"
#include "support/error.h"
#include "support/file.h"
#include "support/process.h"
#include "support/text.h"

namespace drywave::provision {
namespace {

using object::ElfFile;

void readDynamicSection(const ElfFile& elf, const Elf64_Shdr& section, Linkage& linkage) {
  for (const Elf64_Dyn& entry : elf.entriesOf<Elf64_Dyn>(section)) {
    if (entry.d_tag == DT_NEEDED)
      linkage.needed.emplace_back(elf.stringAt(elf.section(section.sh_link), entry.d_un.d_val));
    else if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
      linkage.searchPath = split(elf.stringAt(elf.section(section.sh_link), entry.d_un.d_val), ':');
  }
}

/// A chain of libraries, each with a chain of versions.
void readVersions(const ElfFile& elf, const Elf64_Shdr& section, Linkage& linkage) {
  const ByteReader table(elf.contentsOf(section), "the table of symbol versions");
  for (uint64_t offset = 0, step = 1; step != 0; offset += step) {
    const auto library = table.readAt<Elf64_Verneed>(offset);
    uint64_t place = offset + library.vn_aux;
    for (unsigned i = 0; i < library.vn_cnt; ++i) {
      const auto version = table.readAt<Elf64_Vernaux>(place);
      linkage.versions.emplace_back(elf.stringAt(elf.section(section.sh_link), version.vna_name));
      place += version.vna_next;
    }
    step = library.vn_next;
  }
}

bool isHostCode(ByteView bytes) {
  if (bytes.size() < sizeof(Elf64_Ehdr) || !ElfFile::recognises(bytes))
    return false;
  const auto header = ByteReader(bytes, "the ELF header").readAt<Elf64_Ehdr>(0);
  return header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == EM_X86_64;
}

std::string usersLibraryPath() {
  std::vector<std::string> folders = split(environmentVariable("LD_LIBRARY_PATH").value_or(""), ':');
  std::erase_if(folders, [](const std::string& folder) { return folder.contains("/lib/drywave"); });
  return join(folders, ":");
}

std::map<std::string, std::string> trace(const std::vector<std::string>& arguments, LibraryPath libraryPath) {
  const Command command{arguments,
                        {{"LD_LIBRARY_PATH", libraryPath == LibraryPath::Users ? usersLibraryPath() : ""},
                         {"LD_AUDIT", std::nullopt},
                         {"LD_PRELOAD", std::nullopt},
                         {"LC_ALL", "C"}}};
  std::map<std::string, std::string> libraries;
  // A line is a tab, then "NAME => PATH (ADDRESS)" or "NAME => not found".
  for (const std::string& line : split(runProcess(command).output, '\n')) {
    constexpr std::string_view arrow = " => ";
    if (const size_t end = line.find(arrow); end != std::string::npos) {
      const std::string found = line.substr(end + arrow.size());
      libraries[line.substr(1, end - 1)] = found == "not found" ? "" : found.substr(0, found.rfind(" ("));
    }
  }
  return libraries;
}

} // namespace

std::optional<Linkage> Linkage::read(const std::string& path) try {
  const MappedFile file(path);
  if (!isHostCode(file.bytes()))
    return std::nullopt;
  const ElfFile elf(file.bytes());
  Linkage linkage;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type == SHT_DYNAMIC)
      readDynamicSection(elf, section, linkage);
    else if (section.sh_type == SHT_GNU_verneed)
      readVersions(elf, section, linkage);
  }
  return linkage.needed.empty() ? std::nullopt : std::optional(linkage);
} catch (const Error& error) {
  throw error.within(path);
}

std::map<std::string, std::string> resolveLibraries(const std::string& path, LibraryPath libraryPath) {
  return trace({"ldd", path}, libraryPath);
}

bool isLibraryInstalled(const std::string& library) {
  // This is what ldd does, but it would load the library into itself as well. The program never starts.
  return !trace({"env", "LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=" + library, "true"}, LibraryPath::Users)[library]
              .empty();
}

} // namespace drywave::provision
