drywave_tests(profile USES test_support harness profile)
add_dependencies(profile_tests product)
