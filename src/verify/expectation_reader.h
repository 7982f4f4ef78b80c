#pragma once

#include "verify/value_reader.h"

namespace drywave::verify {

/// From the table's `targets` and `when`.
Condition readCondition(const Node& table, const workflow::Recipe& recipe);

/// Fills in the case's expectations and their defaults, once all else of it has been read.
void readExpectations(Case& testCase, const workflow::Recipe& recipe, DataFiles& files);

} // namespace drywave::verify
