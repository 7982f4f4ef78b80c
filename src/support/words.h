// Wording that reports share.
#pragma once

#include <cstdint>
#include <string>

namespace drywave {

/// Names come from files, so control characters in them must not reach a terminal.
std::string printable(std::string text);

/// As in "1 kernel" and "2 kernels".
std::string counted(uint64_t count, std::string_view noun);

} // namespace drywave
