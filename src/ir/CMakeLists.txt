drywave_library(ir USES support numerics)
