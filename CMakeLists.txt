cmake_minimum_required(VERSION 3.25)
project(drywave VERSION 0.1.0 LANGUAGES C CXX)

include(CTest)
include(cmake/BuildSettings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Folders.cmake)
include(cmake/Layout.cmake)

drywave_add_folders(src product)
drywave_check_layering()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
