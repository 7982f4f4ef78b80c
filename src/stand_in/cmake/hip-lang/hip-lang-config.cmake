# What `enable_language(HIP)` loads.
include("${CMAKE_CURRENT_LIST_DIR}/../drywave-stand-ins.cmake")
if(NOT TARGET hip-lang::device)
  _drywave_add_hip_targets(hip-lang)
  set_property(TARGET hip-lang::host PROPERTY INTERFACE_COMPILE_DEFINITIONS
                                              "$<$<COMPILE_LANGUAGE:HIP>:__HIP_PLATFORM_AMD__=1>")
  set_property(TARGET hip-lang::device PROPERTY INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:HIP>:--hip-link>")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
