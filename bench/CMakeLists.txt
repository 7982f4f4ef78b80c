# Built only on request. PoCL, OpenBLAS and the CUDA driver are loaded when the benchmark runs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(RELATIVE_PATH relative_source_dir ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
add_executable(drywave-bench EXCLUDE_FROM_ALL ${sources})
target_include_directories(drywave-bench PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(drywave-bench PRIVATE DRYWAVE_SOURCE_DIR="${relative_source_dir}"
                                                 CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(drywave-bench PRIVATE drywave_check_dynamic drywave_engine_cuda drywave_toolchain
                                            nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(json.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_dependencies(drywave-bench product)
