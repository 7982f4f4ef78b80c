#pragma once

#include "lift/table.h"

namespace drywave::lift {

/// Adds the vector ALU's instructions, apart from matrix products, small floats and those that move data across lanes.
void addVectorAlu(Table& table);

} // namespace drywave::lift
