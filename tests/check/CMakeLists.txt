drywave_tests(check USES test_support check_suite)
