drywave_library(isa USES target LIBRARIES drywave::llvm)
