#pragma once

#include "device/memory.h"

namespace drywave::device {

/// Of the slabs that the device library's malloc divides up.
inline constexpr std::string_view heapName = "device heap";

inline bool isHeap(const Allocation& allocation) { return allocation.name == heapName; }

} // namespace drywave::device
