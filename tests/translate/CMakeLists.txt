drywave_tests(translate USES test_support harness rewrite_translate check_dynamic)
target_compile_definitions(translate_tests PRIVATE DRYWAVE_OBJDUMP="${LLVM_TOOLS_BINARY_DIR}/llvm-objdump")
add_dependencies(translate_tests drywave_kernels)
