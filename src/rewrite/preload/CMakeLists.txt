# libdrywave-translate.so goes into every process of a run, so it is small, and loads the rest when a kernel is needed.
drywave_note_layer(rewrite_preload "rewrite_translate;hip_session;hip_shim")

add_library(drywave-translate MODULE interposer.cpp)
target_include_directories(drywave-translate PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(drywave-translate PRIVATE ${CMAKE_DL_LIBS})

add_library(drywave-translate-cache MODULE cache.cpp)
target_link_libraries(drywave-translate-cache PRIVATE drywave_rewrite_translate drywave_hip_session)
target_link_options(drywave-translate-cache PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
