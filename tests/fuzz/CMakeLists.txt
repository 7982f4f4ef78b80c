# Each NAME.cpp below gives bytes to one parser, and becomes the program fuzz-NAME. In the `fuzz` preset libFuzzer drives
# it. In any other build it is a test, which replays its seeds, the files of inputs/NAME, and mutations of both.
option(DRYWAVE_FUZZ "Build the parsers for libFuzzer, with AddressSanitizer and UBSan" OFF)

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_custom_command(
  OUTPUT seeds.made
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/seeds.sh $<TARGET_FILE:drywave> ${LLVM_TOOLS_BINARY_DIR} ${seeds}
  COMMAND ${CMAKE_COMMAND} -E touch seeds.made
  DEPENDS drywave seeds.sh
  COMMENT "Making the seeds for fuzzing"
  VERBATIM)
add_custom_target(fuzz_seeds ALL DEPENDS seeds.made)

add_library(drywave_fuzz OBJECT fuzz.cpp)
target_link_libraries(drywave_fuzz PUBLIC drywave_support)
if(DRYWAVE_FUZZ)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  set(instrumentation ${sanitizers} -fsanitize=fuzzer-no-link -D_GLIBCXX_ASSERTIONS -gline-tables-only)
  foreach(library support target numerics object isa ptx workflow capture check verify package)
    target_compile_options(drywave_${library} BEFORE PRIVATE -O1 ${instrumentation})
  endforeach()
  target_compile_options(drywave_fuzz PUBLIC ${instrumentation})
  target_link_options(drywave_support INTERFACE ${sanitizers})
  target_link_options(drywave_fuzz INTERFACE -fsanitize=fuzzer)
else()
  target_sources(drywave_fuzz PRIVATE replay.cpp)
endif()

function(drywave_fuzz_target name library)
  add_executable(fuzz-${name} ${name}.cpp)
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(fuzz-${name} PRIVATE drywave_fuzz drywave_${library} ${ARGN})
  if(NOT DRYWAVE_FUZZ)
    add_test(NAME Fuzz.${name} COMMAND fuzz-${name} ${seeds}/${name} ${CMAKE_CURRENT_SOURCE_DIR}/inputs/${name})
    set_tests_properties(Fuzz.${name} PROPERTIES TIMEOUT 600)
  endif()
endfunction()

drywave_fuzz_target(archive package)
drywave_fuzz_target(capture capture)
drywave_fuzz_target(code_object object)
drywave_fuzz_target(container object)
drywave_fuzz_target(manifest package drywave_check)
drywave_fuzz_target(npy support)
drywave_fuzz_target(operands isa)
drywave_fuzz_target(ptx ptx)
drywave_fuzz_target(recipe verify)
