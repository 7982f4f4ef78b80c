drywave_tests(provision USES harness provision)
add_dependencies(provision_tests product)
