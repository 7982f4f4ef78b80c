drywave_tests(stand_in USES harness)
target_compile_definitions(stand_in_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}" CTEST_PROGRAM="${CMAKE_CTEST_COMMAND}")
add_dependencies(stand_in_tests hipcc drywave-hip drywave-redirect amdhip64_5 amdhip64_6 amdhip64_7)
