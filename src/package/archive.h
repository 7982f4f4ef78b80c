// Tar archives: of plain files in memory, and of folders on the disk.
#pragma once

#include "support/bytes.h"
#include "workflow/store.h"

#include <optional>

namespace drywave::package {

using workflow::Files;

/// The end of `name` chooses the compression: .tar.zst, .tar.gz, or none for .tar. The bytes depend on `files` alone.
std::string formatArchive(const Files& files, const std::string& name);

/// Refuses links, devices, and any member whose path leads out of the folder that it would be unpacked in.
Files parseArchive(ByteView bytes);

/// Rejects a name that chooses no compression, and a level that this compression lacks.
void checkArchiveSettings(const std::string& name, std::optional<unsigned> level);

/// Keeps links, and which files are programs. The members are sorted and all have `time`. The default level is a fast
/// one.
void writeFolderArchive(const std::string& folder, const std::string& path, std::optional<unsigned> level,
                        int64_t time);

/// Only for what `writeFolderArchive` has just written, since it creates links.
void unpackFolderArchive(const std::string& path, const std::string& folder);

} // namespace drywave::package
