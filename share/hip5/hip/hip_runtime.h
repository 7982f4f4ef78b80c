// HIP 5 refuses wave64 on these two targets by name, although all that it needs works there.
#pragma once

#pragma push_macro("__gfx1030__")
#pragma push_macro("__gfx1031__")
#undef __gfx1030__
#undef __gfx1031__
#include_next <hip/hip_runtime.h>
#pragma pop_macro("__gfx1031__")
#pragma pop_macro("__gfx1030__")

#if defined(__GFX11__) || defined(__GFX12__)
#include "integer_dot.h"
#endif
