drywave_tests(launch USES harness LIBRARIES nlohmann_json::nlohmann_json)
