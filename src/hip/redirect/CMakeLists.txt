# Every process under `drywave run` loads this, so it needs nothing but the C library.
drywave_note_layer(hip_redirect "")
add_library(drywave-redirect MODULE redirect.cpp)
target_compile_options(drywave-redirect PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(drywave-redirect PRIVATE -nostdlib++ -fno-sanitize=all)
target_link_libraries(drywave-redirect PRIVATE ${CMAKE_DL_LIBS})
