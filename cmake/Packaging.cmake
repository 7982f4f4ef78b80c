# The documentation of an installation, `cmake --install`, and the Debian package that `cpack` makes of the two.

set(manual ${PROJECT_BINARY_DIR}/share/man/man1/drywave.1)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1)
add_custom_command(OUTPUT ${manual} COMMAND drywave manual > ${manual} DEPENDS drywave COMMENT "Writing the man page")

set(documents ${PROJECT_BINARY_DIR}/share/doc/drywave)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS docs/* examples/*)
add_custom_command(
  OUTPUT ${documents}/copyright
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${documents}
  COMMAND ${CMAKE_COMMAND} -E copy_directory docs ${documents}/docs
  COMMAND ${CMAKE_COMMAND} -E copy_directory examples ${documents}/examples
  COMMAND ${CMAKE_COMMAND} -E copy README.md LICENSE ${documents}
  COMMAND ${CMAKE_COMMAND} -E copy LICENSE ${documents}/copyright
  DEPENDS ${pages} README.md LICENSE
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Copying the documentation"
  VERBATIM)
add_custom_target(documentation ALL DEPENDS ${manual} ${documents}/copyright)
add_dependencies(product documentation)

configure_file(cmake/Install.cmake.in Install.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/Install.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The drywave project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "builds, runs and checks AMD GPU kernels with no AMD GPU")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "drywave compiles HIP, OpenCL C, PTX and assembly to gfx machine code, and
runs that code on the CPU. HIP programs run unmodified, without ROCm.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, clang-tools-22, lld-22, llvm-22, libamdhip64-dev, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, patchelf")
include(CPack)
