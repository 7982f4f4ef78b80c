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

} // namespace drywave::engine
