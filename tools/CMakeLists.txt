# Programs for those who work on drywave. They are not installed.
add_executable(lift_survey lift_survey.cpp)
set_target_properties(lift_survey PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_link_libraries(lift_survey PRIVATE drywave_lift)

add_executable(weaken_waits weaken_waits.cpp)
set_target_properties(weaken_waits PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
target_link_libraries(weaken_waits PRIVATE drywave_check_code)
