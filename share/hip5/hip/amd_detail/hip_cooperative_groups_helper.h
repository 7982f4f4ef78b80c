// HIP 5 picks the wave size of cooperative groups from a list of names that ends at gfx1031.
#pragma once

#include <hip/hip_runtime.h>

#pragma push_macro("__gfx1030__")
#pragma push_macro("__gfx1031__")
#undef __gfx1030__
#undef __gfx1031__
#define __gfx1030__ (__AMDGCN_WAVEFRONT_SIZE == 32)
#include_next <hip/amd_detail/hip_cooperative_groups_helper.h>
#pragma pop_macro("__gfx1031__")
#pragma pop_macro("__gfx1030__")
