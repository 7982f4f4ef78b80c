// The rows by which a loader knows which PTX a code object stands in for. docs/formats.md describes the file.
#pragma once

#include "object/code_object.h"
#include "workflow/recipe.h"

#include <set>

namespace drywave::workflow {

/// Each is a kernel's symbol, a space, and the hash of a PTX module that defines it.
using ManifestRows = std::set<std::string>;

/// For a module of the recipe in `folder`, built as `code`. An original that has none of its kernels is an error.
ManifestRows manifestRowsOf(const Module& module, const std::string& folder, const object::CodeObject& code);

/// `manifest` is the file so far, or empty.
std::string withRows(const std::string& manifest, ManifestRows rows);

} // namespace drywave::workflow
