add_executable(ptx_replay emulated.cpp main.cpp replay.cpp)
set_target_properties(ptx_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(ptx_replay PRIVATE drywave_conformance drywave_device drywave_hostcall drywave_ptx
                                         drywave_toolchain)
