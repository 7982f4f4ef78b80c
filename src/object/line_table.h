#pragma once

#include "object/code_object.h"
#include "object/elf_file.h"

#include <mutex>

namespace drywave::object {

/// A code object's DWARF, read when the first line is asked for. Lines only adorn reports, so damage in it costs lines
/// and is no error.
class LineTable {
public:
  explicit LineTable(const ElfFile& elf);
  ~LineTable();

  std::vector<SourceLine> linesAt(uint64_t address) const;

private:
  struct Dwarf;

  const ElfFile& elf_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Dwarf> dwarf_;
};

} // namespace drywave::object
