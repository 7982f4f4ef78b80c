drywave_library(rewrite_results USES support object LIBRARIES nlohmann_json::nlohmann_json)

# Done once, before or after a run, and slow to optimise.
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)
