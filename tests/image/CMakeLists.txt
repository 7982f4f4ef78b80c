drywave_tests(image USES test_support)
