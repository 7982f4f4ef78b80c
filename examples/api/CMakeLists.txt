cmake_minimum_required(VERSION 3.21)
project(api_example C)

find_package(drywave REQUIRED)
add_executable(run_saxpy run_saxpy.c)
target_link_libraries(run_saxpy PRIVATE drywave::api)
