# A stand-in for libcuda.so.1. Tests name it in DRYWAVE_CUDA_DRIVER.
add_library(cuda_stand_in SHARED driver.cpp)
target_link_libraries(cuda_stand_in PRIVATE drywave_check_dynamic drywave_toolchain)
target_link_options(cuda_stand_in PRIVATE LINKER:--no-undefined LINKER:--exclude-libs=ALL)
set_target_properties(cuda_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
