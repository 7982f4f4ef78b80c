// How much of a kernel the real product could hold at once.
#pragma once

#include "object/kernel.h"
#include "target/target.h"

namespace drywave::hip {

/// Compute units, or from gfx10 on, pairs of them.
unsigned multiprocessors(const target::Target& target);
unsigned threadsPerMultiprocessor(const target::Target& target);

/// On one multiprocessor. Zero when such a block cannot be launched.
unsigned residentBlocks(const target::Target& target, const object::Kernel& kernel, uint64_t blockThreads,
                        uint64_t dynamicLdsBytes);

/// How much dynamic LDS each block may have while that many are resident, or as many as can be.
uint64_t mostDynamicLds(const target::Target& target, const object::Kernel& kernel, uint64_t blockThreads,
                        unsigned blocks);

/// The largest block of at most `limit` threads among those that keep the most threads resident.
unsigned bestBlockSize(const target::Target& target, const object::Kernel& kernel, uint64_t dynamicLdsBytes,
                       unsigned limit);

} // namespace drywave::hip
