# The libraries that drywave builds on.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
add_library(drywave::llvm INTERFACE IMPORTED)
target_include_directories(drywave::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(drywave::llvm INTERFACE LLVM)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(ZLIB REQUIRED)

# Makes drywave::<name> of a library that comes with no CMake package.
function(drywave_import name header)
  find_path(${name}_HEADER_FOLDER ${header} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(drywave::${name} INTERFACE IMPORTED)
  target_include_directories(drywave::${name} INTERFACE ${${name}_HEADER_FOLDER})
  target_link_libraries(drywave::${name} INTERFACE ${${name}_LIBRARY})
endfunction()

drywave_import(archive archive.h)
drywave_import(dw elfutils/libdw.h)
drywave_import(elf libelf.h)
drywave_import(lz4 lz4.h)
drywave_import(zstd zstd.h)
