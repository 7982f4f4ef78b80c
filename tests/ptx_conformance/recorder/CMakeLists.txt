add_executable(ptx_recorder cuda.cpp main.cpp)
set_target_properties(ptx_recorder PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(ptx_recorder PRIVATE drywave_conformance ${CMAKE_DL_LIBS})
