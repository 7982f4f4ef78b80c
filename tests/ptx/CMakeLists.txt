drywave_tests(ptx USES harness test_support ptx hostcall profile)
add_dependencies(ptx_tests product)
