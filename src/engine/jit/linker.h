// Puts generated objects into this process. They stay for its life, and equal regions share one.
#pragma once

#include "engine/codegen/codegen.h"

namespace drywave::engine::jit {

using Entry = Status (*)(Wave* wave, const Call* planCalls);

/// The processor to generate code for: this one, or the lesser one that DRYWAVE_CPU names.
codegen::Cpu targetCpu();

/// Links `object` unless something has been linked under `key`. With DRYWAVE_PERF_MAP set, it tells `perf` too.
Entry link(const std::string& key, ByteView object);
/// Null when nothing has.
Entry findLinked(const std::string& key);

} // namespace drywave::engine::jit
