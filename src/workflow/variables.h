#pragma once

#include "workflow/document.h"

#include <map>

namespace drywave::workflow {

using Variables = std::map<std::string, std::string>;

/// Gives each variable of [var] its value: from `given`, else from the environment, else its default. Then replaces
/// ${NAME} in every other string of the recipe, and returns the values.
Variables expandVariables(Node& recipe, const Variables& given);

} // namespace drywave::workflow
