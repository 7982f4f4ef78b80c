// The scalar unit: what a wave computes once for all its lanes, and where it goes next.
#pragma once

#include "lift/table.h"

namespace drywave::lift::scalar {

void addArithmetic(Table& table);
void addBitwise(Table& table);
void addFloat(Table& table);
void addControl(Table& table);
void addSynchronisation(Table& table);
void addWaveState(Table& table);

inline void addAll(Table& table) {
  for (auto* add : {addArithmetic, addBitwise, addFloat, addControl, addSynchronisation, addWaveState})
    add(table);
}

} // namespace drywave::lift::scalar
