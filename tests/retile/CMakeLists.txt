drywave_tests(retile USES test_support engine_lane rewrite_cross LIBRARIES drywave::llvm)
