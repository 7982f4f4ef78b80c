#pragma once

#include "package/choice.h"
#include "package/prefix.h"

namespace drywave::package {

enum class Layout : uint8_t { FolderForEachTarget, Flat };

/// Where a candidate's files go, relative to the prefix: empty, or a name and a slash.
std::string placeOf(const PackedCandidate& candidate, Layout layout);

/// Installs all of the candidates or none.
Prefix::Outcome install(const Choice& choice, const std::string& prefix, Layout layout);

} // namespace drywave::package
