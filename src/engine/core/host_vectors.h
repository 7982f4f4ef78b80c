#pragma once

#include "numerics/host_vectors.h"

namespace drywave::engine {

/// The best of the function's numerics::Versions for this machine. The engines' strips are too short for AVX-512.
template <auto Function>
decltype(Function) fastest() {
#ifdef __x86_64__
  static const bool hasAvx2 = numerics::widestHostVectors() != numerics::HostVectors::Portable;
  if (hasAvx2)
    return numerics::Versions<Function>::avx2;
#endif
  return numerics::Versions<Function>::portable;
}

} // namespace drywave::engine
