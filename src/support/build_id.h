#pragma once

#include <string>

namespace drywave {

/// Tells one build of a program from another: a hash of its notes, among which is the linker's build id.
std::string buildIdOf(const std::string& program);

/// The same for the program or shared library that holds this code, as it was when it was loaded.
const std::string& ownBuildId();

} // namespace drywave
