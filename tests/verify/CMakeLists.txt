drywave_tests(verify USES harness verify LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(verify_tests product)

# Built once. Each test works on a copy, and adds cases of its own to the recipe.
foreach(project variants inputs)
  file(GLOB files CONFIGURE_DEPENDS projects/${project}/*)
  add_custom_command(
    OUTPUT ${project}/out/latest-build.json
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${project}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/projects/${project} ${project}
    COMMAND ${CMAKE_COMMAND} -E env DRYWAVE_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache $<TARGET_FILE:drywave> build
            ${project} -o ${project}/out > ${project}.txt
    DEPENDS ${files}
    COMMENT "Building the candidates of the project '${project}'")
  target_sources(verify_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${project}/out/latest-build.json)
endforeach()
