drywave_tests(cmake USES harness)
target_compile_definitions(cmake_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}" CTEST_PROGRAM="${CMAKE_CTEST_COMMAND}")
add_dependencies(cmake_tests product)
