# Fails if a folder includes a header of a folder that it does not use, or if folders use each other in a circle.
#
#   cmake -D ROOT=<the src folder> -D TABLE=<file> -P CheckLayering.cmake
#
# The table sets `libraries`, and for each of them folder_<name> (below ROOT) and uses_<name>.
cmake_minimum_required(VERSION 3.25)
include(${TABLE})

foreach(library IN LISTS libraries)
  set(library_in_${folder_${library}} ${library})

  set(reachable "")
  set(pending "${uses_${library}}")
  while(pending)
    list(POP_FRONT pending used)
    if(NOT used IN_LIST reachable)
      list(APPEND reachable ${used})
      list(APPEND pending ${uses_${used}})
    endif()
  endwhile()
  if(library IN_LIST reachable)
    message(SEND_ERROR "${library} is part of a circle of USES")
  endif()
  set(allowed_${library} ${library} ${reachable})
endforeach()

# A file belongs to the nearest library at or above its folder.
function(find_owner path result)
  while(path AND NOT DEFINED library_in_${path})
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  set(${result} "${library_in_${path}}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/*.h ${ROOT}/*.cpp)
foreach(file IN LISTS files)
  find_owner(${file} owner)
  if(NOT owner)
    message(SEND_ERROR "${file} is in no library")
    continue()
  endif()
  file(STRINGS ${ROOT}/${file} includes REGEX "^#include [\"<]")
  list(TRANSFORM includes REPLACE "^#include .([^\">]*).*" "\\1")
  foreach(header IN LISTS includes)
    if(header MATCHES "\\.\\./")
      message(SEND_ERROR "${file} includes ${header}; name it from src")
    elseif(EXISTS ${ROOT}/${header})
      find_owner(${header} provider)
      if(NOT provider IN_LIST allowed_${owner})
        message(SEND_ERROR "${file} includes ${header}, but ${owner} does not use ${provider}")
      endif()
    endif()
  endforeach()
endforeach()
