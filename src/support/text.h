#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace drywave {

/// The pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator = ", ");

/// The candidate that `name` is most likely a slip for, if any is close.
std::optional<std::string> nearestName(std::string_view name, std::span<const std::string> candidates);
/// "; did you mean X?" to end an error message with, or nothing when no candidate is close.
std::string didYouMean(std::string_view name, std::span<const std::string> candidates);

} // namespace drywave
