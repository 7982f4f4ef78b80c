drywave_library(check USES support object device LIBRARIES nlohmann_json::nlohmann_json)

# Written once, at the end of a run, and slow to optimise.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)
