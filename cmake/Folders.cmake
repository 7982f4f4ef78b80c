# Each folder under src/ is one library, which says in its own CMakeLists.txt what it may use.

# Adds every folder below `root` that has a CMakeLists.txt.
function(drywave_add_folders root)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${root}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Builds the current folder's sources into the static library drywave_<name>.
#   USES       the project's libraries whose headers this one may include
#   LIBRARIES  outside libraries, kept out of the folder's headers
function(drywave_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND drywave_)
  add_library(drywave_${name} STATIC ${sources})
  target_include_directories(drywave_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(drywave_${name} PUBLIC fmt::fmt ${arg_USES} PRIVATE ${arg_LIBRARIES})
endfunction()
