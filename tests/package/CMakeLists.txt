drywave_tests(package USES harness package)

# Built once. Each test works on a copy.
file(GLOB project_files CONFIGURE_DEPENDS project/*)
set(drywave ${CMAKE_COMMAND} -E env DRYWAVE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache $<TARGET_FILE:drywave>)
add_custom_command(
  OUTPUT project/out/latest-build.json
  COMMAND ${CMAKE_COMMAND} -E rm -rf project
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/project project
  COMMAND ${drywave} build project -o project/out > built.txt
  DEPENDS drywave ${project_files}
  COMMENT "Building the candidates that are packed in tests")
target_sources(package_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/project/out/latest-build.json)
