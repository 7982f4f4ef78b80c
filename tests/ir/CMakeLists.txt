drywave_tests(ir USES ir)
