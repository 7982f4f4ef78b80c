drywave_library(engine_lane USES ir engine_arithmetic LIBRARIES drywave::llvm)
