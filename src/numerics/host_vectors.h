// One binary serves every x86-64 machine: hot functions are compiled for several, and one is picked at run time.
#pragma once

#include <cstdint>

namespace drywave::numerics {

/// The vector instructions that a function may use. All give the same bits.
enum class HostVectors : uint8_t { Portable, Avx2, Avx512 };

HostVectors widestHostVectors();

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
  [[gnu::target("avx512f,avx512bw,avx512dq"), clang::min_vector_width(512)]] static Result
  avx512(Arguments... arguments) {
    return Function(arguments...);
  }
#endif
};

/// `Job::run<vectors>`, compiled for those vectors.
template <typename Job>
auto versionOf([[maybe_unused]] HostVectors vectors) {
#ifdef __x86_64__
  if (vectors == HostVectors::Avx512)
    return Versions<&Job::template run<HostVectors::Avx512>>::avx512;
  if (vectors == HostVectors::Avx2)
    return Versions<&Job::template run<HostVectors::Avx2>>::avx2;
#endif
  return Versions<&Job::template run<HostVectors::Portable>>::portable;
}

} // namespace drywave::numerics
