// Matrix products, dot products, and conversions of floats of eight bits or fewer.
#pragma once

#include "lift/table.h"

namespace drywave::lift {

void addMfma(Table& table);
void addWmma(Table& table);
void addDotProducts(Table& table);
void addSmallFloatConversions(Table& table);

inline void addMatrixFamily(Table& table) {
  addMfma(table);
  addWmma(table);
  addDotProducts(table);
  addSmallFloatConversions(table);
}

} // namespace drywave::lift
