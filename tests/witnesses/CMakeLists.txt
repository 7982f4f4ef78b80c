# `ninja witnesses` runs the instruction tests and counts what each target's mnemonics were checked against.
add_executable(count_witnesses EXCLUDE_FROM_ALL main.cpp)
set_target_properties(count_witnesses PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(count_witnesses PRIVATE drywave_lift)

set(log ${CMAKE_CURRENT_BINARY_DIR}/mnemonics.log)
set(tests ${PROJECT_SOURCE_DIR}/tests)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${tests} ${tests}/lift* ${tests}/matrix ${tests}/image)
set(runs "")
foreach(suite IN LISTS suites)
  list(APPEND runs COMMAND ${CMAKE_COMMAND} -E env DRYWAVE_TEST_MNEMONICS=${log}
       $<TARGET_FILE:${suite}_tests> --gtest_brief=1)
endforeach()
add_custom_target(witnesses COMMAND ${CMAKE_COMMAND} -E rm -f ${log} ${runs}
                  COMMAND count_witnesses ${log} USES_TERMINAL VERBATIM)
