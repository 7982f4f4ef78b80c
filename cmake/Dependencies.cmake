# The libraries that drywave builds on.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
add_library(drywave::llvm INTERFACE IMPORTED)
target_include_directories(drywave::llvm INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(drywave::llvm INTERFACE LLVM)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
