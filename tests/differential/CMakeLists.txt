file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(differential ${sources})
set_target_properties(differential PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(differential PRIVATE drywave_check_dynamic drywave_harness drywave_toolchain ${CMAKE_DL_LIBS})

# A quick run.
foreach(target gfx942 gfx1100)
  add_test(NAME Differential.${target} COMMAND differential --targets ${target} --count 5
                                                    --engines interp,jit,check)
endforeach()
foreach(target gfx908 gfx90a gfx950 gfx1030 gfx1100/wave64 gfx1201 gfx1250)
  add_test(NAME Differential.${target} COMMAND differential --targets ${target} --seed 3000 --count 2 --levels 0,3)
endforeach()
