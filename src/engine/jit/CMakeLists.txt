drywave_library(engine_jit USES support ir engine_core engine_interp engine_codegen engine_cuda LIBRARIES drywave::llvm)

# The code generator's process shares two files with the library, which in turn is of no use without the process.
add_executable(drywave-jit main.cpp cache.cpp channel.cpp)
target_link_libraries(drywave-jit PRIVATE drywave_engine_codegen drywave_engine_cuda Threads::Threads)
target_link_options(drywave-jit PRIVATE LINKER:--build-id=sha1)
set_target_properties(drywave-jit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(drywave_engine_jit drywave-jit)
