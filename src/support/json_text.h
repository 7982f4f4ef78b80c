#pragma once

#include "support/bytes.h"

#include <string>

namespace drywave {

/// A JSON file, however it was saved, as text that the library can safely parse: within the limits on size, nesting and
/// keys. Its syntax is left for the library to check.
std::string decodeJson(ByteView file);

} // namespace drywave
