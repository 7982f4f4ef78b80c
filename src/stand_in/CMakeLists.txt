# lib/drywave/rocm is laid out as ROCm is. One program answers to all the names in it.
drywave_library(stand_in USES support target toolchain LIBRARIES drywave::llvm)

set(root ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rocm)
add_executable(hipcc main.cpp)
target_link_libraries(hipcc PRIVATE drywave_stand_in)
set_target_properties(hipcc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${root}/bin)

file(MAKE_DIRECTORY ${root}/bin ${root}/llvm/bin ${root}/lib ${root}/cmake)
foreach(name amdclang amdclang++ amdgpu-arch hipcc_cmake_linker_helper hipconfig offload-arch rocm_agent_enumerator)
  file(CREATE_LINK hipcc ${root}/bin/${name} SYMBOLIC)
endforeach()
foreach(name amdclang amdclang++ amdgpu-arch clang clang++)
  file(CREATE_LINK ../../bin/hipcc ${root}/llvm/bin/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../llvm ${root}/lib/llvm SYMBOLIC)
file(CREATE_LINK ../../libamdhip64.so ${root}/lib/libamdhip64.so SYMBOLIC)
file(CREATE_LINK ../../libhiprtc.so ${root}/lib/libhiprtc.so SYMBOLIC)
file(CREATE_LINK ../lib/cmake/hip/FindHIP.cmake ${root}/cmake/FindHIP.cmake SYMBOLIC)

file(GLOB_RECURSE packages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS cmake/*)
foreach(file IN LISTS packages)
  configure_file(${file} ${root}/lib/${file} COPYONLY)
endforeach()
