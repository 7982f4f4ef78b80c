# libhsa-runtime64.so.1, in which the linker gives one function all the names of exports.txt.
drywave_note_layer(hip_hsa "support;hip_session")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports.txt)
file(STRINGS exports.txt lines REGEX "^[^#]")
string(REGEX REPLACE "([^ ;]+)[ ;]*" "hsa_\\1 = drywaveRefuseHsa;\n" aliases "${lines}")
file(CONFIGURE OUTPUT exports.ld CONTENT "${aliases}VERSION { ROCR_1 { global: hsa_*; local: *; }; }\n" @ONLY)

add_library(hsa-runtime64 SHARED hsa.cpp)
set_target_properties(hsa-runtime64 PROPERTIES SUFFIX .so.1 CXX_VISIBILITY_PRESET default
                                               LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/exports.ld)
target_link_libraries(hsa-runtime64 PRIVATE drywave_hip_session)
target_link_options(hsa-runtime64 PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/exports.ld LINKER:--gc-sections)
