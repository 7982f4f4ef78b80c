drywave_tests(engine USES test_support)
