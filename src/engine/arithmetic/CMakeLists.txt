drywave_library(engine_arithmetic USES ir LIBRARIES drywave::llvm)
