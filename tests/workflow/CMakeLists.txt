drywave_tests(workflow USES harness LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(workflow_tests drywave)
target_compile_definitions(workflow_tests PRIVATE DRYWAVE_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
