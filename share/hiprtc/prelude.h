// What a program that hiprtc compiles may use without including it.
//
// With __HIPCC_RTC__ defined, neither HIP's headers nor clang's include the standard library. Programs count on that:
// many bring their own definitions of int64_t and of the type traits.
#pragma once
#pragma clang system_header

#pragma push_macro("CHAR_BIT")
#pragma push_macro("INT_MAX")
#define CHAR_BIT __CHAR_BIT__
#define INT_MAX __INT_MAX__

#include <hip/hip_runtime.h>

// The header above leaves these out, because AMD's hiprtc appends them. From HIP 6 on they do not include one another,
// so their order matters.
// clang-format off
#if __has_include(<hip/amd_detail/hip_assert.h>)
#include <hip/hip_bfloat16.h>
#include <hip/hip_common.h>
#include <hip/amd_detail/device_library_decls.h>
#include <hip/amd_detail/hip_assert.h>
#include <hip/library_types.h>
#include <hip/driver_types.h>
#include <hip/surface_types.h>
#include <hip/amd_detail/amd_channel_descriptor.h>
#include <hip/texture_types.h>
#include <hip/amd_detail/ockl_image.h>
#include <hip/amd_detail/texture_fetch_functions.h>
#include <hip/amd_detail/texture_indirect_functions.h>
#include <hip/amd_detail/amd_surface_functions.h>
#include <hip/amd_detail/amd_hip_complex.h>
#include <hip/amd_detail/amd_hip_math_constants.h>
#include <hip/amd_detail/math_fwd.h>
#include <hip/amd_detail/amd_warp_functions.h>
#include <hip/amd_detail/amd_device_functions.h>
#include <hip/amd_detail/amd_warp_sync_functions.h>
#include <hip/amd_detail/hip_cooperative_groups_helper.h>
#include <hip/amd_detail/amd_hip_cooperative_groups.h>
#include <hip/amd_detail/amd_hip_unsafe_atomics.h>
#include <hip/amd_detail/amd_hip_atomic.h>
#include <hip/amd_detail/hip_fp16_math_fwd.h>
#include <hip/amd_detail/amd_hip_fp16.h>
#include <hip/amd_detail/amd_math_functions.h>
#else
#include <hip/amd_detail/amd_warp_functions.h>
#include <hip/hip_fp16.h>
#endif
// clang-format on

#if !defined(assert) && defined(NDEBUG)
#define assert(condition) static_cast<void>(0)
#elif !defined(assert)
#define assert(condition) ((condition) ? static_cast<void>(0) : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif

#pragma pop_macro("CHAR_BIT")
#pragma pop_macro("INT_MAX")
