drywave_library(device USES support target object isa ir lift engine_core engine_cuda engine_jit
                LIBRARIES nlohmann_json::nlohmann_json)

# Written once, after a kernel has stopped, and slow to optimise.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)
