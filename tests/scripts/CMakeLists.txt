drywave_tests(scripts USES harness)
