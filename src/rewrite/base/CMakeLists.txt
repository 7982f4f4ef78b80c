drywave_library(rewrite_base USES isa object LIBRARIES drywave::llvm)
