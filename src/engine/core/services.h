#pragma once

#include "engine/core/call.h"

namespace drywave::engine {

/// The service that carries out a call whose other fields are set.
Service serviceFor(const Call& call);

/// The same for loads, stores and atomics.
Service accessServiceFor(const Call& call);

} // namespace drywave::engine
