// Memory accesses, one lane and one dword at a time. This is what they mean; access.cpp has the short cuts.
#pragma once

#include "engine/core/call.h"

namespace drywave::engine {

bool loadByLane(Wave& wave, const Call& call);
bool storeByLane(Wave& wave, const Call& call);
bool atomicByLane(Wave& wave, const Call& call);

/// Looks for the memory around `address` after the call's cached window has failed, and caches it.
Window findWindow(Wave& wave, const Call& call, uint64_t address);

/// The global memory around `address` that the call may reach.
[[gnu::always_inline]] inline Window windowAround(Wave& wave, const Call& call, uint64_t address) {
  const Window& cached = (call.node->op == ir::Op::Load ? wave.windows->reads : wave.windows->writes)[call.window];
  return cached.holds(address, 1) ? cached : findWindow(wave, call, address);
}

inline bool isInLdsAperture(uint64_t address) { return address >> 32 == ir::ldsAperture >> 32; }

/// Where a flat address leads. In LDS and scratch, its low half is then the address.
inline ir::Space spaceOfFlat(uint64_t address) {
  const bool inScratch = address >> 32 == ir::scratchAperture >> 32;
  return isInLdsAperture(address) ? ir::Space::Lds : inScratch ? ir::Space::Scratch : ir::Space::Global;
}

/// Where a byte of a lane's scratch lies in the wave's.
inline uint64_t scratchOffset(uint64_t address, unsigned lane, unsigned waveSize) {
  return 4 * (address / 4 * waveSize + lane) + address % 4;
}

} // namespace drywave::engine
