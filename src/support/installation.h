#pragma once

#include <string>
#include <string_view>

/// Finds drywave's own files. The build tree and an installation have the same layout, and either may be moved:
///
///     bin/drywave
///     lib/drywave/      shared libraries and helper programs
///     share/drywave/    data
///
/// The functions that return a file throw an invalid-input error when it is missing.
namespace drywave::installation {

/// The nearest folder with a lib/drywave in it, going up from the program or shared library that holds this code.
const std::string& root();

std::string program();
std::string libraryFolder();
std::string libraryFile(std::string_view name);
std::string dataFile(std::string_view name);

} // namespace drywave::installation
