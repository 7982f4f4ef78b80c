#pragma once

#include "workflow/document.h"

namespace drywave::workflow {

/// Refuses a recipe whose `format-version` is newer than `newest`.
inline void checkFormatVersion(const Node& root, unsigned newest) {
  const Node* version = root.find("format-version");
  if (version != nullptr && version->number(1, INT32_MAX) > newest)
    throw unsupported("{}: this drywave reads recipes up to version {}, and this one has version {}", version->where(),
                      newest, version->text);
}

} // namespace drywave::workflow
