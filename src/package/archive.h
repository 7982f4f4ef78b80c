// Tar archives of plain files.
#pragma once

#include "support/bytes.h"
#include "workflow/store.h"

namespace drywave::package {

using workflow::Files;

/// The end of `name` chooses the compression: .tar.zst, .tar.gz, or none for .tar. The bytes depend on `files` alone.
std::string formatArchive(const Files& files, const std::string& name);

/// Refuses links, devices, and any member whose path leads out of the folder that it would be unpacked in.
Files parseArchive(ByteView bytes);

} // namespace drywave::package
