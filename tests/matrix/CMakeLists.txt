drywave_tests(matrix USES test_support harness numerics LIBRARIES drywave::llvm)
