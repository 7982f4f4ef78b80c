drywave_library(numerics USES support)
