# Builds the runtime with a sanitizer. The rest of the project stays as it is, which keeps the build and the tests quick.

set(DRYWAVE_SANITIZER "" CACHE STRING "'address' or 'thread', for src/hip, src/hostcall, src/device and src/support")

if(DRYWAVE_SANITIZER)
  add_link_options(-fsanitize=${DRYWAVE_SANITIZER})
endif()

function(drywave_sanitize target folder)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${folder})
  get_target_property(type ${target} TYPE)
  if(NOT DRYWAVE_SANITIZER OR NOT type MATCHES "(STATIC|SHARED|MODULE|OBJECT)_LIBRARY" OR path MATCHES "redirect"
     OR NOT path MATCHES "^src/(hip|hostcall|device|support)(/|$)")
    return()
  endif()
  target_compile_options(${target} PRIVATE -fsanitize=${DRYWAVE_SANITIZER} -O0 -gline-tables-only)
endfunction()
