drywave_library(engine_codegen USES engine_core LIBRARIES drywave::llvm)
