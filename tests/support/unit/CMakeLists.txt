drywave_tests(support USES harness)
