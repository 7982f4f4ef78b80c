drywave_tests(cli USES harness)
add_dependencies(cli_tests product)
