drywave_library(engine_codegen USES engine_core engine_arithmetic LIBRARIES drywave::llvm)
