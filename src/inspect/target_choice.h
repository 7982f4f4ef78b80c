#pragma once

#include "object/container.h"

namespace drywave::inspect {

/// The device to run a file's code on: `wanted` if that is given, else the default, else the first of the file's
/// targets that drywave knows. An error calls the file `name`.
target::TargetId chooseTarget(std::span<const object::Bundle> bundles, const std::optional<target::TargetId>& wanted,
                              std::string_view name);

} // namespace drywave::inspect
