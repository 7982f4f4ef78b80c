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

// The header above leaves this one out, because AMD's hiprtc appends it, as it does the others here.
#include <hip/amd_detail/amd_warp_functions.h>
#include <hip/hip_fp16.h>

// Before HIP 6, some of these are missing and the rest need the standard library.
#if __has_include(<hip/amd_detail/hip_assert.h>)
#include <hip/amd_detail/hip_assert.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#endif

#if !defined(assert) && defined(NDEBUG)
#define assert(condition) static_cast<void>(0)
#elif !defined(assert)
#define assert(condition) ((condition) ? static_cast<void>(0) : __assert_fail(#condition, __FILE__, __LINE__, __func__))
#endif

#pragma pop_macro("CHAR_BIT")
#pragma pop_macro("INT_MAX")
