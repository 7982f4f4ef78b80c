# The libraries that drywave builds on.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
add_library(drywave::llvm INTERFACE IMPORTED)
target_include_directories(drywave::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(drywave::llvm INTERFACE LLVM)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(ZSTD_HEADER_FOLDER zstd.h REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
add_library(drywave::zstd INTERFACE IMPORTED)
target_include_directories(drywave::zstd INTERFACE ${ZSTD_HEADER_FOLDER})
target_link_libraries(drywave::zstd INTERFACE ${ZSTD_LIBRARY})
