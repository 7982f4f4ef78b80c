drywave_library(inspect USES object isa lift device LIBRARIES drywave::llvm nlohmann_json::nlohmann_json)

# Reading one small JSON file takes no time, but optimising its library does.
set_source_files_properties(snapshot.cpp PROPERTIES COMPILE_OPTIONS -O0)
