drywave_tests(api USES harness LIBRARIES libdrywave)
target_compile_definitions(api_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}" C_COMPILER="${CMAKE_C_COMPILER}"
                                             NM_PROGRAM="${CMAKE_NM}")

add_custom_command(
  OUTPUT kernels.bundle
  COMMAND ${CMAKE_COMMAND} -E env DRYWAVE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache $<TARGET_FILE:drywave> compile
          ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl --arch gfx90a,gfx1201 -o kernels.bundle -- -gline-tables-only -cl-std=CL2.0
  DEPENDS drywave kernels.cl)
target_sources(api_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernels.bundle)
