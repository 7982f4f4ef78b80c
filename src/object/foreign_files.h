// The formats of host files other than ELF.
#pragma once

#include "support/bytes.h"

#include <string>

namespace drywave::object {

struct NamedBytes {
  std::string name;
  ByteView bytes;
};

bool isArchive(ByteView bytes);
/// The members of a static library, in the GNU, BSD or Windows format.
std::vector<NamedBytes> archiveMembers(ByteView bytes);

/// A Windows program, library or object file.
bool isCoff(ByteView bytes);
std::vector<NamedBytes> coffSections(ByteView bytes);

} // namespace drywave::object
