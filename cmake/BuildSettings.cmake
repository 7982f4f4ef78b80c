# How every file of the project is compiled and linked, and where the results go.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/drywave)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# Emulated arithmetic is specified to the bit, so the compiler may not fuse a multiply with an add.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror -ffp-contract=off -fno-math-errno)
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# Caches are keyed by the build id.
add_link_options(-fuse-ld=lld LINKER:--as-needed LINKER:--build-id)

# Most of a file's time goes into its headers and their templates, so the files of a folder are compiled in batches.
# Names that are private to a file must therefore differ within its folder.
option(CMAKE_UNITY_BUILD "Compile several files as one" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 13)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let several checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE_PROGRAM})
endif()
