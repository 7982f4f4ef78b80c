# `ninja witnesses` runs the instruction tests and counts what each target's mnemonics were checked against.
add_executable(count_witnesses EXCLUDE_FROM_ALL main.cpp)
set_target_properties(count_witnesses PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(count_witnesses PRIVATE drywave_lift)

# The suites are the test programs of these folders, which CMake has already seen: it goes by the alphabet.
set(tests ${PROJECT_SOURCE_DIR}/tests)
file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${tests}/*/CMakeLists.txt)
list(FILTER lists INCLUDE REGEX "/tests/(lift|matrix|image)")
set(log ${CMAKE_CURRENT_BINARY_DIR}/mnemonics.log)
set(runs "")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  get_directory_property(programs DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(FILTER programs INCLUDE REGEX "_tests$")
  foreach(program IN LISTS programs)
    list(APPEND runs COMMAND ${CMAKE_COMMAND} -E env DRYWAVE_TEST_MNEMONICS=${log} $<TARGET_FILE:${program}>
         --gtest_brief=1)
  endforeach()
endforeach()
add_custom_target(witnesses COMMAND ${CMAKE_COMMAND} -E rm -f ${log} ${runs} COMMAND count_witnesses ${log}
                  USES_TERMINAL VERBATIM)
