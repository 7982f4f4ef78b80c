#pragma once

#include "object/code_object.h"

namespace drywave::object {

/// Opens unlinked machine code to be read, but not to be run: addresses are offsets in the file, and the places in the
/// code that a linker would fill stay blank.
CodeObject openRelocatable(ByteView bytes);

} // namespace drywave::object
