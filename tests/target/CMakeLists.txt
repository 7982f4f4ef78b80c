drywave_tests(target USES target)
