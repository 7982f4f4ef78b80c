drywave_tests(check_command USES harness LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(check_command_tests product)
