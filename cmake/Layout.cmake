# The build tree is laid out as an installation is (see src/support/installation.h), so installing is copying.

file(GLOB_RECURSE data_files RELATIVE ${PROJECT_SOURCE_DIR}/share CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/share/*)
foreach(file IN LISTS data_files)
  configure_file(share/${file} share/drywave/${file} COPYONLY)
endforeach()

# The CMake package is data too, but for its version. Two more files let drywave_DIR name the build tree itself.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(share/drywave/cmake/drywaveConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
foreach(file drywaveConfig.cmake drywaveConfigVersion.cmake)
  file(CONFIGURE OUTPUT ${file} CONTENT "include(\"\${CMAKE_CURRENT_LIST_DIR}/share/drywave/cmake/@file@\")\n" @ONLY)
endforeach()

# Each shell looks for completions in a place of its own.
configure_file(share/completion/drywave.bash share/bash-completion/completions/drywave COPYONLY)
configure_file(share/completion/drywave.fish share/fish/vendor_completions.d/drywave.fish COPYONLY)
configure_file(share/completion/drywave.zsh share/zsh/site-functions/_drywave COPYONLY)
