#pragma once

#include <string>
#include <string_view>

namespace drywave {

/// Any bytes as text for HTML or XML, also within quotes. What is no character of theirs becomes U+FFFD.
std::string escapeMarkup(std::string_view text);

} // namespace drywave
