// Instructions that move data between lanes, or between registers that only the running code names.
#pragma once

#include "lift/table.h"

namespace drywave::lift::lanes {

void addMoves(Table& table);
void addPermutations(Table& table);

inline void addAll(Table& table) {
  addMoves(table);
  addPermutations(table);
}

} // namespace drywave::lift::lanes
