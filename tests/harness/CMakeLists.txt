# What the other test folders share. They ask for it with `USES harness`.
file(RELATIVE_PATH relative_source_dir ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR})
drywave_library(harness USES support)
target_include_directories(drywave_harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(drywave_harness PRIVATE DRYWAVE_SOURCE_DIR="${relative_source_dir}")
add_dependencies(drywave_harness drywave)
