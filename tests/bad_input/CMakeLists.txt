drywave_tests(bad_input USES harness)
