# The core: HIP's functions under their own names, where libamdhip64 looks them up. It is loaded privately.
drywave_library(hip_api USES hip hip_graph hip_rtc hip_texture LIBRARIES ${CMAKE_DL_LIBS})
set_target_properties(drywave_hip_api PROPERTIES CXX_VISIBILITY_PRESET default)

add_library(drywave-hip MODULE main.cpp)
target_link_libraries(drywave-hip PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,drywave_hip_api>)
target_link_options(drywave-hip PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/core.map LINKER:-Bsymbolic)
target_link_options(drywave-hip PRIVATE LINKER:--wrap=__cxa_atexit)
set_target_properties(drywave-hip PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/core.map)
