drywave_tests(inspect USES harness inspect LIBRARIES nlohmann_json::nlohmann_json)
