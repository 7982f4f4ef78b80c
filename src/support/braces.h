#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drywave {

/// As in a shell, "v_{a,b}_c" stands for v_a_c and v_b_c. Braces do not nest.
std::vector<std::string> expandBraces(std::string_view pattern);

} // namespace drywave
