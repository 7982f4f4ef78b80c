drywave_library(provision USES support target object inspect toolchain workflow package)
set_property(SOURCE pack.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_VERSION="${PROJECT_VERSION}")

# The time goes into the programs that this library starts.
target_compile_options(drywave_provision PRIVATE -O0)
