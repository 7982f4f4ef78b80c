// Read before every HIP source when HIP 5's headers meet a current clang. The headers beside this one stand in front
// of HIP's own: each includes its namesake and mends what has changed since.
#pragma once

// Clang no longer defines this. A builtin is reported only if the target's features allow it, which lets the test
// follow -mwavefrontsize64. For the host's pass drywave defines the macro itself.
#ifndef __AMDGCN_WAVEFRONT_SIZE
#if __has_builtin(__builtin_amdgcn_ballot_w32)
#define __AMDGCN_WAVEFRONT_SIZE 32
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#endif
