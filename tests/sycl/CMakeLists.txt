drywave_tests(sycl USES harness sycl toolchain LIBRARIES ${CMAKE_DL_LIBS})
target_compile_definitions(sycl_tests PRIVATE DRYWAVE_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(sycl_tests product)
