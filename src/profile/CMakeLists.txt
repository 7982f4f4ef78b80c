drywave_library(profile USES device isa LIBRARIES nlohmann_json::nlohmann_json)
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)
