drywave_tests(cuda_engine USES test_support harness)
gtest_discover_tests(cuda_engine_tests TEST_PREFIX StandIn. TEST_FILTER *CudaEngine.*:*TensorCores.*
                     DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES TIMEOUT 600 ENVIRONMENT DRYWAVE_CUDA_DRIVER=${PROJECT_BINARY_DIR}/tests/libcuda_stand_in.so)
add_dependencies(cuda_engine_tests cuda_stand_in cuda_engine_kernels)

# These are built beforehand, since a machine with an NVIDIA GPU need not have a compiler for AMD's.
foreach(target gfx942 gfx1030)
  set(object ${PROJECT_BINARY_DIR}/kernels/cuda.${target}.hsaco)
  add_custom_command(OUTPUT ${object} COMMAND drywave compile ${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip --arch ${target} -o ${object}
                     DEPENDS kernels.hip ../../device/kernels.hip)
  list(APPEND objects ${object})
endforeach()
foreach(target gfx942 gfx1100 gfx1201)
  set(object ${PROJECT_BINARY_DIR}/kernels/products.${target}.hsaco)
  add_custom_command(OUTPUT ${object} COMMAND drywave compile ${CMAKE_CURRENT_SOURCE_DIR}/products.cl --arch ${target} -o ${object}
                                              -- $<$<STREQUAL:${target},gfx1201>:-mwavefrontsize64>
                     DEPENDS products.cl COMMAND_EXPAND_LISTS)
  list(APPEND objects ${object})
endforeach()
add_custom_target(cuda_engine_kernels DEPENDS ${objects})
add_dependencies(cuda_engine_kernels product)
