// HIP 5 declares its half-precision library calls only where clang has not, and clang has since dropped two of them.
#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>

__device__ inline _Float16 __llvm_amdgcn_rcp_f16(_Float16 x) { return __builtin_amdgcn_rcph(x); }
__device__ inline __2f16 __llvm_amdgcn_rcp_2f16(__2f16 x) {
  return {__llvm_amdgcn_rcp_f16(x.x), __llvm_amdgcn_rcp_f16(x.y)};
}

// The library's own returns NaN for every finite number.
extern "C" __device__ inline _Float16 __ocml_sin_f16(_Float16 x) { return static_cast<_Float16>(sinf(x)); }
extern "C" __device__ inline __2f16 __ocml_sin_2f16(__2f16 x) { return {__ocml_sin_f16(x.x), __ocml_sin_f16(x.y)}; }

// The library's own always saturates, and needs an instruction that gfx1250 lacks.
extern "C" __device__ inline float __ockl_fdot2(__2f16 a, __2f16 b, float sum, bool saturate) {
#if __has_builtin(__builtin_amdgcn_fdot2)
  sum = __builtin_amdgcn_fdot2(a, b, sum, false);
#else
  sum = __builtin_fmaf(a.y, b.y, __builtin_fmaf(a.x, b.x, sum));
#endif
  return saturate ? __builtin_amdgcn_fmed3f(sum, 0, 1) : sum;
}
#endif

#include_next <hip/hip_fp16.h>
