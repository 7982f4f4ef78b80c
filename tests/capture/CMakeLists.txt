drywave_tests(capture USES harness capture)
add_dependencies(capture_tests drywave drywave-hip drywave-redirect amdhip64_5)
