drywave_tests(hip_features USES harness)
target_compile_definitions(hip_features_tests PRIVATE DRYWAVE_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(hip_features_tests product)
