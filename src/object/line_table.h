#pragma once

#include "object/code_object.h"

#include <mutex>

namespace drywave::object {

/// A code object's DWARF, read when the first line is asked for. Lines only adorn reports, so damage in it costs lines
/// and is no error.
class LineTable {
public:
  explicit LineTable(ByteView file);
  ~LineTable();

  std::vector<SourceLine> linesAt(uint64_t address) const;

private:
  struct Reader;

  ByteView file_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Reader> reader_;
};

} // namespace drywave::object
