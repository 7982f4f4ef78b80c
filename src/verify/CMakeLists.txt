drywave_library(verify USES support numerics object lift device hostcall capture check_suite workflow
                LIBRARIES nlohmann_json::nlohmann_json drywave::zstd ZLIB::ZLIB ${CMAKE_DL_LIBS})
set_property(SOURCE verify.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_VERSION="${PROJECT_VERSION}")

# Only the files that go through every element of a buffer gain from being optimised.
file(GLOB bookkeeping *.cpp)
list(FILTER bookkeeping EXCLUDE REGEX "/(contents|gate|marks|picture)\\.cpp$")
set_property(SOURCE ${bookkeeping} PROPERTY COMPILE_OPTIONS -O0)
