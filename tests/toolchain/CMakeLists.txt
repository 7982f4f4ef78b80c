drywave_tests(toolchain USES harness object toolchain)
add_dependencies(toolchain_tests product)
