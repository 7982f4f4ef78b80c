// Checks of the files that a command is to write, made before a long run so that nothing spoils its end.
#pragma once

#include <span>
#include <string>

namespace drywave::cli {

/// Throws unless the file can be written, and is none of the command's `inputs`.
void checkOutput(const std::string& path, std::span<const std::string> inputs = {});

/// Neither has to exist.
bool isSameFile(const std::string& first, const std::string& second);

} // namespace drywave::cli
