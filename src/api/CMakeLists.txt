drywave_library(api USES support target object device hostcall inspect)
set_property(SOURCE call.cpp PROPERTY COMPILE_DEFINITIONS DRYWAVE_VERSION="${PROJECT_VERSION}")

# It is never unloaded, because the threads of its pool outlive any device.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(libdrywave SHARED $<TARGET_OBJECTS:drywave_api>)
target_link_libraries(libdrywave PRIVATE drywave_api)
target_link_options(libdrywave PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
target_include_directories(libdrywave INTERFACE ${PROJECT_BINARY_DIR}/include)
set_target_properties(libdrywave PROPERTIES OUTPUT_NAME drywave SOVERSION 1 LINK_DEPENDS ${exports}
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

configure_file(drywave.h ${PROJECT_BINARY_DIR}/include/drywave.h COPYONLY)
configure_file(drywave.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/drywave.pc @ONLY)
