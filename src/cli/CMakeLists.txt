# Subcommands register themselves and nothing refers to them, so the program takes the whole library.
drywave_library(cli USES support target object lift rewrite_translate rewrite_instrument inspect toolchain workflow verify package provision device capture check_suite profile hostcall hip_session LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(drywave_cli PRIVATE DRYWAVE_VERSION="${PROJECT_VERSION}")

# Parsing a command line and writing a report take no time, but optimising their libraries does.
set_source_files_properties(parser.cpp toolchain.cpp manual.cpp completion.cpp launch.cpp launcher.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(drywave main.cpp)
target_link_libraries(drywave PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,drywave_cli>)
