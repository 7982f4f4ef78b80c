# Each folder under src/ is one library, which says in its own CMakeLists.txt what it may use.

# Adds every folder below `root` that has a CMakeLists.txt. The target `group` builds all that they define.
function(drywave_add_folders root group)
  add_custom_target(${group})
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${root}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      add_dependencies(${group} ${target})
      drywave_sanitize(${target} ${folder})
    endforeach()
  endforeach()
endfunction()

# Builds the current folder's sources into the static library drywave_<name>.
#   USES       the project's libraries whose headers this one may include
#   LIBRARIES  outside libraries, kept out of the folder's headers
function(drywave_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  drywave_note_layer(${name} "${arg_USES}")
  list(TRANSFORM arg_USES PREPEND drywave_)
  add_library(drywave_${name} STATIC ${sources})
  target_include_directories(drywave_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(drywave_${name} PUBLIC fmt::fmt ${arg_USES} PRIVATE ${arg_LIBRARIES})
endfunction()

function(drywave_note_layer name uses)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(GLOBAL APPEND_STRING PROPERTY DRYWAVE_LAYERS
               "list(APPEND libraries ${name})\nset(folder_${name} \"${folder}\")\nset(uses_${name} ${uses})\n")
endfunction()

# All folders share one include path, so the compiler cannot tell what a folder may include. This target can.
function(drywave_check_layering)
  get_property(table GLOBAL PROPERTY DRYWAVE_LAYERS)
  file(CONFIGURE OUTPUT layers.cmake CONTENT "${table}" @ONLY)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.h ${PROJECT_SOURCE_DIR}/src/*.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckLayering.cmake)
  add_custom_command(
    OUTPUT layers.checked
    COMMAND ${CMAKE_COMMAND} -D ROOT=${PROJECT_SOURCE_DIR}/src -D TABLE=layers.cmake -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch layers.checked
    DEPENDS ${files} ${script} ${PROJECT_BINARY_DIR}/layers.cmake
    COMMENT "Checking the layering"
    VERBATIM)
  add_custom_target(layering ALL DEPENDS layers.checked)
endfunction()
