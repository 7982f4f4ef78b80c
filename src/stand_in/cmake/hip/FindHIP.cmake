# Older projects put this folder on CMAKE_MODULE_PATH for hip_add_executable. The module that came with the HIP headers
# does the work, with the stand-ins as its programs.
get_filename_component(_drywave_module "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
include("${_drywave_module}/../../drywave-stand-ins.cmake")
_drywave_ask_hipconfig(--include-folder _drywave_headers)
find_file(DRYWAVE_FIND_HIP_MODULE FindHIP.cmake NO_DEFAULT_PATH REQUIRED PATHS "${_drywave_headers}/.."
          PATH_SUFFIXES lib/cmake/hip lib64/cmake/hip lib/x86_64-linux-gnu/cmake/hip)
set(HIP_ROOT_DIR "${_drywave_rocm}")
set(HIP_CLANG_PATH "${_drywave_rocm}/llvm/bin")
include("${DRYWAVE_FIND_HIP_MODULE}")
