// The instruction families, each in a folder of its own.
#pragma once

#include "lift/image/image.h"
#include "lift/lanes/lanes.h"
#include "lift/matrix/family.h"
#include "lift/memory/memory.h"
#include "lift/scalar/scalar.h"
#include "lift/table.h"
#include "lift/vector/vector.h"

namespace drywave::lift {

inline void addFamilies(Table& table) {
  scalar::addAll(table);
  addVectorAlu(table);
  memory::addAll(table);
  lanes::addAll(table);
  image::addAll(table);
  addMatrixFamily(table);
}

} // namespace drywave::lift
