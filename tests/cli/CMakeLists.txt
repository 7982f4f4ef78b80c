drywave_tests(cli USES harness LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(cli_tests product)
