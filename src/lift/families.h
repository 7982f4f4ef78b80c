// The instruction families, each in a folder of its own.
#pragma once

#include "lift/matrix/family.h"
#include "lift/table.h"

namespace drywave::lift {

inline void addFamilies(Table& table) { addMatrixFamily(table); }

} // namespace drywave::lift
