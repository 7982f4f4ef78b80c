# The build tree is laid out as an installation is (see src/support/installation.h), so installing is copying.

file(GLOB_RECURSE data_files RELATIVE ${PROJECT_SOURCE_DIR}/share CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/share/*)
foreach(file IN LISTS data_files)
  configure_file(share/${file} share/drywave/${file} COPYONLY)
endforeach()

foreach(folder bin lib/drywave share/drywave)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/ DESTINATION ${folder} USE_SOURCE_PERMISSIONS)
endforeach()
