drywave_library(package USES support target object workflow LIBRARIES drywave::archive nlohmann_json::nlohmann_json)
set_property(SOURCE pack.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_VERSION="${PROJECT_VERSION}")

# The time goes into compressing and hashing, which other libraries do.
target_compile_options(drywave_package PRIVATE -O0)
