drywave_tests(ptx_warp USES test_support harness inspect ptx)
