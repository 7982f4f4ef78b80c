drywave_tests(jit USES test_support)
