#pragma once

#include <string>

namespace drywave::ptx {

/// The expression that compares two others under a modifier such as "lt" or "geu".
std::string relate(std::string_view relation, const std::string& a, const std::string& b, bool isFloat = false);

} // namespace drywave::ptx
