drywave_tests(machine_code USES test_support)
