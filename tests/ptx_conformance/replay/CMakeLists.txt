add_executable(ptx_replay emulated.cpp main.cpp replay.cpp)
set_target_properties(ptx_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(ptx_replay PRIVATE drywave_conformance drywave_device drywave_hostcall drywave_ptx
                                         drywave_toolchain)

# The time goes into compiling. So where a group's large patterns mostly vary what no target treats differently, the
# targets share their forms out.
set(shared_by_all compare memory video wmma)
set(shared_by_two surface texture)
set(targets gfx1100 gfx1201 gfx942)

file(GLOB descriptions CONFIGURE_DEPENDS ../forms/*.forms)
foreach(description IN LISTS descriptions)
  cmake_path(GET description STEM group)
  foreach(target IN LISTS targets)
    list(FIND targets ${target} index)
    set(part 0/1)
    if(group IN_LIST shared_by_all)
      set(part ${index}/3)
    elseif(group IN_LIST shared_by_two AND NOT target STREQUAL gfx942) # It has no images, and must refuse them all.
      set(part ${index}/2)
    endif()
    add_test(NAME PtxConformance.${group}.${target} COMMAND ptx_replay --arch ${target} --part ${part} ${group})
  endforeach()
endforeach()

add_test(NAME PtxConformance.ThroughHip.gfx942 COMMAND ptx_replay --hip --arch gfx942 --part 0/3 warp variables)
add_test(NAME PtxConformance.ThroughHip.gfx1100 COMMAND ptx_replay --hip --arch gfx1100 control)
add_test(NAME PtxConformance.ThroughHip.gfx1201 COMMAND ptx_replay --hip --arch gfx1201 float)
