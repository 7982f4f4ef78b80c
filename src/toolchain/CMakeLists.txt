drywave_library(toolchain USES support target LIBRARIES Threads::Threads)
set_property(SOURCE toolchain.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_LLVM_PROGRAMS="${LLVM_TOOLS_BINARY_DIR}")
set_property(SOURCE build_cache.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_VERSION="${PROJECT_VERSION}")
