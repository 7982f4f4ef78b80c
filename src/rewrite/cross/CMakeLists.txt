drywave_library(rewrite_cross USES engine_arithmetic engine_lane lift rewrite_base toolchain LIBRARIES drywave::llvm)
