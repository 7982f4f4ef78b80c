// The families of the vector ALU, each in a file of its own.
#pragma once

#include "lift/vector/table.h"

namespace drywave::lift {

void addIntegerArithmetic(VectorTable& table);
void addBitOperations(VectorTable& table);
void addComparisons(VectorTable& table);
void addFloatArithmetic(VectorTable& table);
void addMinimaAndMaxima(VectorTable& table);
void addDivision(VectorTable& table);
void addTranscendentals(VectorTable& table);
void addConversions(VectorTable& table);
void addMixedPrecision(VectorTable& table);
void addMediaOperations(VectorTable& table);

} // namespace drywave::lift
