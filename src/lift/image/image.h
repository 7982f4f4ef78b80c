// Instructions that convert through a format: images, samplers and typed buffers.
#pragma once

#include "lift/table.h"

namespace drywave::lift::image {

void addTypedBuffers(Table& table);
void addImageAccesses(Table& table);
void addSampling(Table& table);

inline void addAll(Table& table) {
  for (auto* add : {addTypedBuffers, addImageAccesses, addSampling})
    add(table);
}

} // namespace drywave::lift::image
