#include "support/build_id.h"

#include "support/byte_reader.h"
#include "support/file.h"
#include "support/hash.h"

#include <elf.h>

/// The linker's name for the start of this binary in memory.
extern "C" [[gnu::visibility("hidden")]] const Elf64_Ehdr __ehdr_start; // NOLINT(readability-identifier-naming)

namespace drywave {

std::string buildIdOf(const std::string& program) {
  const MappedFile file(program);
  const ByteReader reader(file.bytes(), program);
  const auto header = reader.readAt<Elf64_Ehdr>(0);
  Hasher notes;
  for (unsigned index = 0; index < header.e_phnum; ++index)
    if (const auto part = reader.readAt<Elf64_Phdr>(header.e_phoff + index * sizeof(Elf64_Phdr));
        part.p_type == PT_NOTE)
      notes.add(reader.slice(part.p_offset, part.p_filesz));
  return notes.digest();
}

const std::string& ownBuildId() {
  static const std::string& id = *new std::string([] {
    // Notes lie in the first segment, which is loaded just as it is in the file.
    const auto* start = reinterpret_cast<const uint8_t*>(&__ehdr_start);
    Hasher notes;
    for (const Elf64_Phdr& part :
         std::span(reinterpret_cast<const Elf64_Phdr*>(start + __ehdr_start.e_phoff), __ehdr_start.e_phnum))
      if (part.p_type == PT_NOTE)
        notes.add(ByteView(start + part.p_offset, part.p_filesz));
    return notes.digest();
  }());
  return id;
}

} // namespace drywave
