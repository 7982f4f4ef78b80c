# An ordinary HIP project, which knows nothing of drywave. docs/projects.md says how to build and test it without ROCm.
cmake_minimum_required(VERSION 3.21)
project(statistics LANGUAGES CXX HIP)

find_package(hip REQUIRED)
find_package(GTest REQUIRED)

add_library(statistics statistics.hip)

add_executable(statistics_test statistics_test.cpp)
target_link_libraries(statistics_test PRIVATE statistics hip::host GTest::gtest_main)

enable_testing()
include(GoogleTest)
gtest_discover_tests(statistics_test)
