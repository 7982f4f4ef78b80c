# What the packages in this folder share. `hipconfig` knows where the headers and the runtime are.
get_filename_component(_drywave_rocm "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)

function(_drywave_ask_hipconfig option result)
  execute_process(COMMAND "${_drywave_rocm}/bin/hipconfig" ${option} RESULT_VARIABLE status OUTPUT_VARIABLE answer
                  ERROR_VARIABLE complaint)
  if(NOT status STREQUAL "0")
    message(FATAL_ERROR "hipconfig ${option} failed (${status}): ${complaint}")
  endif()
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Declares <package>::amdhip64, ::host and ::device, of which each links the one before.
function(_drywave_add_hip_targets package)
  _drywave_ask_hipconfig(--include-folder headers)
  _drywave_ask_hipconfig(--runtime-library runtime)
  add_library(${package}::amdhip64 SHARED IMPORTED)
  set_target_properties(${package}::amdhip64 PROPERTIES IMPORTED_LOCATION "${runtime}"
                                                        INTERFACE_INCLUDE_DIRECTORIES "${headers}")
  add_library(${package}::host INTERFACE IMPORTED)
  set_target_properties(${package}::host PROPERTIES INTERFACE_LINK_LIBRARIES ${package}::amdhip64
                                                    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1)
  add_library(${package}::device INTERFACE IMPORTED)
  set_target_properties(${package}::device PROPERTIES INTERFACE_LINK_LIBRARIES ${package}::host)
endfunction()
