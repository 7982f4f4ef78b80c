# Runs snippets and kernels in the test's own process. Test folders ask for it with `USES test_support`.
file(RELATIVE_PATH relative_source_dir ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
drywave_library(test_support USES support target object isa ir lift engine_core engine_jit device toolchain)
target_include_directories(drywave_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(drywave_test_support PRIVATE DRYWAVE_SOURCE_DIR="${relative_source_dir}")
# Thousands of cases pass through it.
set_source_files_properties(test_wave.cpp PROPERTIES COMPILE_OPTIONS -O1)
