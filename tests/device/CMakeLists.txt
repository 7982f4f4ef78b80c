drywave_tests(device USES test_support LIBRARIES nlohmann_json::nlohmann_json)
