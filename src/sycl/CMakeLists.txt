# The adapter uses none of drywave's libraries and opens HIP's by name, so it can be copied to a machine with a GPU.
drywave_library(sycl LIBRARIES ${CMAKE_DL_LIBS})

add_library(ur_adapter_hip MODULE main.cpp)
set_target_properties(ur_adapter_hip PROPERTIES SUFFIX .so.0 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                                LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sycl)
target_link_libraries(ur_adapter_hip PRIVATE drywave_sycl)
target_link_options(ur_adapter_hip PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-z,nodelete)
