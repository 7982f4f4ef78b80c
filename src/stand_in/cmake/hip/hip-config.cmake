# What `find_package(hip)` loads. Linking hip::device makes a target's C++ sources HIP sources.
include("${CMAKE_CURRENT_LIST_DIR}/../drywave-stand-ins.cmake")

if(NOT GPU_TARGETS AND AMDGPU_TARGETS)
  set(GPU_TARGETS "${AMDGPU_TARGETS}")
elseif(NOT GPU_TARGETS AND CMAKE_HIP_ARCHITECTURES)
  set(GPU_TARGETS "${CMAKE_HIP_ARCHITECTURES}")
elseif(NOT GPU_TARGETS)
  execute_process(COMMAND "${_drywave_rocm}/bin/amdgpu-arch" OUTPUT_VARIABLE _drywave_gpu
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  # Kept, since a build may configure again in another environment.
  set(DRYWAVE_DETECTED_GPU "${_drywave_gpu}" CACHE STRING "What hip::device builds for when GPU_TARGETS is not set")
  set(GPU_TARGETS "${DRYWAVE_DETECTED_GPU}")
endif()

if(NOT TARGET hip::device)
  _drywave_add_hip_targets(hip)
  set_property(TARGET hip::device PROPERTY INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>")
  set_property(TARGET hip::device PROPERTY INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:CXX>:--hip-link>")
  foreach(_drywave_gpu IN LISTS GPU_TARGETS)
    set_property(TARGET hip::device APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
                                                    "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${_drywave_gpu}>")
    set_property(TARGET hip::device APPEND PROPERTY INTERFACE_LINK_OPTIONS
                                                    "$<$<LINK_LANGUAGE:CXX>:--offload-arch=${_drywave_gpu}>")
  endforeach()
endif()

set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
if(NOT DEFINED ROCM_PATH)
  set(ROCM_PATH "${_drywave_rocm}")
endif()
foreach(_drywave_name hip HIP)
  get_target_property(${_drywave_name}_INCLUDE_DIR hip::amdhip64 INTERFACE_INCLUDE_DIRECTORIES)
  set(${_drywave_name}_INCLUDE_DIRS "${${_drywave_name}_INCLUDE_DIR}")
  set(${_drywave_name}_LIBRARIES hip::host hip::device)
  set(${_drywave_name}_LIBRARY hip::host hip::device)
  set(${_drywave_name}_LIB_INSTALL_DIR "${_drywave_rocm}/lib")
  set(${_drywave_name}_BIN_INSTALL_DIR "${_drywave_rocm}/bin")
  set(${_drywave_name}_HIPCC_EXECUTABLE "${_drywave_rocm}/bin/hipcc")
  set(${_drywave_name}_HIPCONFIG_EXECUTABLE "${_drywave_rocm}/bin/hipconfig")
endforeach()
