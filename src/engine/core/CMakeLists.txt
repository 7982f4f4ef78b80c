drywave_library(engine_core USES ir numerics)

# Vectors are passed only to functions that are always inlined, so their calling convention does not matter.
target_compile_options(drywave_engine_core PUBLIC -Wno-psabi)
