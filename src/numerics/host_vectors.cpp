#include "numerics/host_vectors.h"

namespace drywave::numerics {

HostVectors widestHostVectors() {
#ifdef __x86_64__
  // A virtual machine may hide any one of these.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("lzcnt")) {
    const bool has512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return has512 ? HostVectors::Avx512 : HostVectors::Avx2;
  }
#endif
  return HostVectors::Portable;
}

} // namespace drywave::numerics
