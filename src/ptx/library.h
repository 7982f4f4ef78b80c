// The library in share/ptx, which says in HIP what instructions compute.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace drywave::ptx {

/// The absolute paths of its files.
std::vector<std::string> libraryFiles();

/// The identifiers in a piece of C++, apart from those in comments and strings.
std::vector<std::string_view> identifiersIn(std::string_view code);

/// Whether the library declares this name.
bool isLibraryName(std::string_view name);

/// A whole HIP file: the `definitions`, the declarations of the library that `code` needs, and `code` in the library's
/// namespace.
std::string withLibrary(std::string_view code, const std::set<std::string>& definitions);

} // namespace drywave::ptx
