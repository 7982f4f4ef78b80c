// One binary serves every x86-64 machine: hot functions are compiled twice, and the better one is picked at run time.
#pragma once

#include "numerics/matrix.h"

namespace drywave::engine {

/// `Function` and what it calls must be always_inline, so that they take on the instructions of each version.
template <auto Function>
struct Versions;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct Versions<Function> {
  static Result portable(Arguments... arguments) { return Function(arguments...); }
#ifdef __x86_64__
  [[gnu::target("avx2,fma,f16c,bmi,bmi2,lzcnt,popcnt")]] static Result avx2(Arguments... arguments) {
    return Function(arguments...);
  }
#endif
};

template <auto Function>
decltype(Function) fastest() {
#ifdef __x86_64__
  static const bool hasAvx2 = numerics::widestHostVectors() != numerics::HostVectors::Portable;
  if (hasAvx2)
    return Versions<Function>::avx2;
#endif
  return Versions<Function>::portable;
}

} // namespace drywave::engine
