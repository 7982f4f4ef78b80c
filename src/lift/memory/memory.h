// Loads, stores and atomics, in every address space.
#pragma once

#include "lift/table.h"

namespace drywave::lift::memory {

void addScalarMemory(Table& table);
void addFlat(Table& table);
void addBuffer(Table& table);
void addLds(Table& table);
void addTransposing(Table& table);
void addTensor(Table& table);
void addWaveSync(Table& table);

inline void addAll(Table& table) {
  for (auto* add : {addScalarMemory, addFlat, addBuffer, addLds, addTransposing, addTensor, addWaveSync})
    add(table);
}

} // namespace drywave::lift::memory
