# What the recorder and the tests share: the description of the set, its kernels and its recordings.
drywave_library(conformance USES support target numerics LIBRARIES drywave::zstd)
target_include_directories(drywave_conformance PUBLIC ${PROJECT_SOURCE_DIR}/tests)
file(RELATIVE_PATH relative_set_dir ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(description.cpp PROPERTIES COMPILE_DEFINITIONS DRYWAVE_SET_DIR="${relative_set_dir}")
# Millions of values pass through it.
target_compile_options(drywave_conformance PRIVATE -O1)
