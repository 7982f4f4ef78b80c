// Sixteen lanes as one compiler vector, and a way to compile one body for every kind of host.
#pragma once

#include "numerics/matrix.h"

namespace drywave::numerics {

/// Both the lines of a matrix and the lanes of a wave come in multiples of this.
inline constexpr unsigned stripLanes = 16;

template <typename Lane>
using Strip [[clang::ext_vector_type(stripLanes), gnu::may_alias]] = Lane;
using Floats = Strip<float>;
using Words = Strip<uint32_t>;
using Integers = Strip<int32_t>;

template <typename Lane>
[[gnu::always_inline]] inline auto& stripAt(Lane* lanes) {
  using Plain = Strip<std::remove_const_t<Lane>>;
  return *reinterpret_cast<std::conditional_t<std::is_const_v<Lane>, const Plain, Plain>*>(lanes);
}

/// `Job::run<vectors>` and all that it calls must be always_inline, so that they take on the caller's instructions.
template <typename Job, typename Signature>
struct Versions;

template <typename Job, typename Result, typename... Arguments>
struct Versions<Job, Result(Arguments...)> {
  static Result portable(Arguments... arguments) { return Job::template run<HostVectors::Portable>(arguments...); }
#ifdef __x86_64__
  [[gnu::target("avx2,fma,f16c")]] static Result avx2(Arguments... arguments) {
    return Job::template run<HostVectors::Avx2>(arguments...);
  }
  [[gnu::target("avx512f,avx512bw,avx512dq"), clang::min_vector_width(512)]] static Result
  avx512(Arguments... arguments) {
    return Job::template run<HostVectors::Avx512>(arguments...);
  }
#endif

  static auto pick([[maybe_unused]] HostVectors vectors) {
#ifdef __x86_64__
    if (vectors != HostVectors::Portable)
      return vectors == HostVectors::Avx2 ? avx2 : avx512;
#endif
    return portable;
  }
};

} // namespace drywave::numerics
