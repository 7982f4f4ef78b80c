// Runs a toolchain's recipe in a work folder, and takes up where an earlier run stopped.
#pragma once

#include "provision/recipe.h"

namespace drywave::provision {

/// Has apt install the recipe's packages that are missing or, unless `mayInstall`, only names them.
void provideDependencies(const Recipe& recipe, bool mayInstall, const Progress& progress);

/// Runs the steps that have not yet succeeded, then packs the install folder and checks it. `request` says where to and
/// how. A step that fails is a `toolchain::BuildFailure`.
Packed buildFromSource(const Recipe& recipe, const WorkFolders& work, PackRequest request);

} // namespace drywave::provision
