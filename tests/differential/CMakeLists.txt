file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(differential ${sources})
set_target_properties(differential PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(differential PRIVATE drywave_check_dynamic drywave_harness drywave_rewrite_translate
                                           drywave_toolchain ${CMAKE_DL_LIBS})

# A quick run.
foreach(target gfx942 gfx1100)
  add_test(NAME Differential.${target} COMMAND differential --targets ${target} --count 5
                                                    --engines interp,jit,check)
endforeach()
foreach(target gfx908 gfx90a gfx950 gfx1030 gfx1100/wave64 gfx1201 gfx1250)
  add_test(NAME Differential.${target} COMMAND differential --targets ${target} --seed 3000 --count 2 --levels 0,3)
endforeach()

add_test(NAME Differential.cuda COMMAND differential --targets gfx942,gfx950,gfx1100,gfx1201 --levels 2 --engines cuda)
set_tests_properties(Differential.cuda PROPERTIES SKIP_REGULAR_EXPRESSION "needs an NVIDIA GPU")
add_test(NAME StandIn.Differential.cuda COMMAND differential --count 2 --levels 2 --engines cuda)
set_tests_properties(StandIn.Differential.cuda
                     PROPERTIES ENVIRONMENT DRYWAVE_CUDA_DRIVER=${PROJECT_BINARY_DIR}/tests/libcuda_stand_in.so)

# Through translations to another family, which test per-lane lowering with no GPU.
add_test(NAME Differential.AsGfx1100 COMMAND differential --targets gfx942,gfx1201 --translate gfx1100 --seed 3000
                                             --count 2 --levels 3 --engines interp,jit,check)
add_test(NAME Differential.AsGfx1201 COMMAND differential --targets gfx90a --translate gfx1201 --seed 3000 --count 2
                                             --levels 0,3 --engines interp)
