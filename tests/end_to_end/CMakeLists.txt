drywave_tests(end_to_end USES harness hostcall LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(end_to_end_tests PRIVATE DRYWAVE_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
                                                    DRYWAVE_IS_SANITIZED=$<BOOL:${DRYWAVE_SANITIZER}>)
add_dependencies(end_to_end_tests product)
