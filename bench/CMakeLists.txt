# Built only on request. PoCL and OpenBLAS are loaded when the benchmark runs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(drywave-bench EXCLUDE_FROM_ALL ${sources})
target_include_directories(drywave-bench PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(drywave-bench PRIVATE DRYWAVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(drywave-bench PRIVATE drywave_check_dynamic drywave_toolchain OpenCL
                                            nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(drywave-bench product)
