drywave_tests(libraries USES harness)
add_dependencies(libraries_tests product)
