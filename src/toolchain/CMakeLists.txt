drywave_library(toolchain USES support target object ptx LIBRARIES Threads::Threads)
set_property(SOURCE toolchain.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_LLVM_PROGRAMS="${LLVM_TOOLS_BINARY_DIR}")

# This folder and the PTX translator decide what compilers are given, so a change to them must outdate every cached build.
file(GLOB sources *.cpp ../ptx/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(hash "")
foreach(source IN LISTS sources)
  file(SHA256 ${source} part)
  string(SHA256 hash "${hash}${part}")
endforeach()
set_property(SOURCE build_cache.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_DRIVER_HASH="${hash}")
