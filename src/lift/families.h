// The instruction families, each in a folder of its own.
#pragma once

#include "lift/table.h"

namespace drywave::lift {

inline void addFamilies([[maybe_unused]] Table& table) {}

} // namespace drywave::lift
