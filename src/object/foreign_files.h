// The members and sections of host files.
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
/// Of an ELF or a Windows file. Any other has none.
std::vector<NamedBytes> hostSections(ByteView bytes);

} // namespace drywave::object
