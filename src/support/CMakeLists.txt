drywave_library(support LIBRARIES drywave::llvm ${CMAKE_DL_LIBS})
