# What `find_package(drywave)` loads. Everything is found from this file's place, so an installation may be moved.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(drywave_FOUND FALSE)
  set(drywave_NOT_FOUND_MESSAGE "drywave needs CMake 3.21 or newer")
  return()
endif()
cmake_policy(VERSION 3.21...3.25)

get_filename_component(DRYWAVE_ROOT "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(DRYWAVE_EXECUTABLE "${DRYWAVE_ROOT}/bin/drywave")
if(NOT EXISTS "${DRYWAVE_EXECUTABLE}")
  set(drywave_FOUND FALSE)
  set(drywave_NOT_FOUND_MESSAGE "${DRYWAVE_EXECUTABLE} is missing; build drywave first")
  return()
endif()

if(NOT TARGET drywave::drywave)
  add_executable(drywave::drywave IMPORTED GLOBAL)
  set_target_properties(drywave::drywave PROPERTIES IMPORTED_LOCATION "${DRYWAVE_EXECUTABLE}")

  add_library(drywave::hip INTERFACE IMPORTED GLOBAL)
  target_link_libraries(drywave::hip INTERFACE "${DRYWAVE_ROOT}/lib/drywave/libamdhip64.so")

  add_library(drywave::api SHARED IMPORTED GLOBAL)
  set_target_properties(drywave::api PROPERTIES IMPORTED_LOCATION "${DRYWAVE_ROOT}/lib/libdrywave.so.1"
                                                INTERFACE_INCLUDE_DIRECTORIES "${DRYWAVE_ROOT}/include")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/DrywaveFunctions.cmake")
_drywave_ask_compiler("${DRYWAVE_EXECUTABLE}")
