# The package's settings and functions. They call the program through the target drywave::drywave.
include_guard(GLOBAL)
cmake_policy(VERSION 3.21...3.25)

option(DRYWAVE_SKIP_KERNELS "Build no GPU kernels, and skip the tests that drywave_add_test declares" OFF)
if(NOT DEFINED DRYWAVE_TOOLCHAIN)
  set(DRYWAVE_TOOLCHAIN "" CACHE PATH "The ROCm or LLVM installation for kernels (default: drywave's choice)")
endif()
if(NOT DEFINED DRYWAVE_KERNEL_DIR)
  set(DRYWAVE_KERNEL_DIR "${CMAKE_BINARY_DIR}/kernels" CACHE PATH "Where built kernels go")
endif()

add_custom_target(drywave_kernels ALL)

# Checks what `cmake_parse_arguments` left under the prefix "arg", and that the keywords after `caller` were given.
function(_drywave_check_arguments caller)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 first)
    message(FATAL_ERROR "${caller}: unexpected argument '${first}'")
  endif()
  foreach(keyword IN LISTS ARGN)
    if("${arg_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "${caller}: ${keyword} is missing")
    endif()
  endforeach()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/DrywaveCompiler.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/DrywaveKernels.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/DrywaveTests.cmake")
