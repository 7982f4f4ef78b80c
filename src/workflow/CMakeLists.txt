drywave_library(workflow USES support target object toolchain device
                LIBRARIES nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
set_property(SOURCE build.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_VERSION="${PROJECT_VERSION}")

# The time goes into the compiler that this library drives, so optimising it would only slow its own build.
target_compile_options(drywave_workflow PRIVATE -O0)
