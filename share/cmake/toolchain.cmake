# Builds an unmodified HIP project without ROCm:
#
#   cmake -B build --toolchain PREFIX/share/drywave/cmake/toolchain.cmake -DCMAKE_HIP_ARCHITECTURES=gfx942

get_filename_component(_drywave_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_drywave_rocm "${_drywave_prefix}/lib/drywave/rocm")
if(NOT EXISTS "${_drywave_rocm}/bin/hipcc")
  message(FATAL_ERROR "${_drywave_rocm}/bin/hipcc is missing; use the toolchain file of a drywave that has been built")
endif()

set(CMAKE_HIP_COMPILER "${_drywave_rocm}/bin/amdclang++")
set(CMAKE_HIP_COMPILER_ROCM_ROOT "${_drywave_rocm}")

# hip::device needs a C++ compiler that knows HIP. One that the user has chosen stays.
if(CMAKE_CXX_COMPILER MATCHES "^(hipcc|amdclang\\+\\+)$")
  set(CMAKE_CXX_COMPILER "${_drywave_rocm}/bin/${CMAKE_CXX_COMPILER}" CACHE FILEPATH "C++ compiler" FORCE)
elseif(NOT CMAKE_CXX_COMPILER AND "$ENV{CXX}" MATCHES "^(hipcc|amdclang\\+\\+)$")
  set(CMAKE_CXX_COMPILER "${_drywave_rocm}/bin/$ENV{CXX}")
elseif(NOT CMAKE_CXX_COMPILER AND "$ENV{CXX}" STREQUAL "")
  set(CMAKE_CXX_COMPILER "${_drywave_rocm}/bin/amdclang++")
endif()

# The system may have no C compiler and no binutils. The tarball brings LLVM's.
if(NOT CMAKE_C_COMPILER AND "$ENV{CC}" STREQUAL "")
  set(CMAKE_C_COMPILER "${_drywave_rocm}/bin/amdclang")
endif()
foreach(_drywave_tool ar nm objcopy objdump ranlib readelf strip)
  string(TOUPPER CMAKE_${_drywave_tool} _drywave_variable)
  if(EXISTS "${_drywave_prefix}/bin/llvm-${_drywave_tool}")
    set(${_drywave_variable} "${_drywave_prefix}/bin/llvm-${_drywave_tool}" CACHE FILEPATH "Path to a program.")
  endif()
endforeach()

# Projects set search paths of their own, so the packages are named outright.
set(hip_DIR "${_drywave_rocm}/lib/cmake/hip")
set(HIP_DIR "${hip_DIR}")
set(hiprtc_DIR "${_drywave_rocm}/lib/cmake/hiprtc")
set(ROCM_PATH "${_drywave_rocm}" CACHE PATH "The folder that stands in for ROCm")
set(HIP_PATH "${_drywave_rocm}" CACHE PATH "The folder that stands in for HIP")
list(APPEND CMAKE_PREFIX_PATH "${_drywave_rocm}")
