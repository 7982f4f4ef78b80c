// The hashes that other people's files prescribe. drywave's own keys come from hash.h.
#pragma once

#include "support/bytes.h"

#include <string>

namespace drywave {

/// SHA-256, as 64 lower-case hexadecimal digits.
std::string sha256Of(ByteView contents);

/// FNV-1a 64, as 16 lower-case hexadecimal digits. It identifies a file, and does not resist tampering.
std::string fnv1aOf(ByteView contents);

} // namespace drywave
