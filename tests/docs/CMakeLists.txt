find_program(PYTHON_PROGRAM python3 HINTS /usr/bin REQUIRED)

add_executable(parse_only parse_only.cpp)
target_include_directories(parse_only PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(parse_only PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,drywave_cli>)
set_target_properties(parse_only PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

function(add_docs_test name script)
  add_test(NAME Docs.${name} COMMAND ${PYTHON_PROGRAM} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(Docs.${name} PROPERTIES TIMEOUT 600)
endfunction()

add_docs_test(LinksResolve links.py)
add_docs_test(HelpExamplesParse help_examples.py ${PROJECT_BINARY_DIR})
add_docs_test(MistakesAreCaught self_test.py ${PROJECT_BINARY_DIR})

file(GLOB pages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md
     ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/examples/README.md ${PROJECT_SOURCE_DIR}/examples/*/README.md)
foreach(page IN LISTS pages)
  add_docs_test(Commands/${page} commands.py ${PROJECT_BINARY_DIR} ${page})
endforeach()
