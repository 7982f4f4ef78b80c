drywave_library(engine_cuda USES support numerics ir engine_arithmetic engine_lane LIBRARIES drywave::llvm)
