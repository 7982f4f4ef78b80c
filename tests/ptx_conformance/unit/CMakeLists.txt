drywave_tests(conformance USES conformance harness ptx)
target_compile_definitions(conformance_tests PRIVATE DRYWAVE_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
