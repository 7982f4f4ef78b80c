// Numbers as people write them. Anything else is invalid input.
#pragma once

#include "support/bytes.h"

namespace drywave {

/// A whole number from `least` to `most`, in decimal or, after "0x", in hexadecimal.
uint64_t parseNumber(std::string_view text, uint64_t least = 0, uint64_t most = UINT64_MAX);

/// Two hexadecimal digits for each byte.
Bytes parseHex(std::string_view text);

} // namespace drywave
