drywave_tests(lift_vector USES test_support LIBRARIES mpfr)
