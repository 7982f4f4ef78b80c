drywave_tests(check USES test_support harness check_code)
