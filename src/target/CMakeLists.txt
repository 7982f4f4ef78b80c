drywave_library(target USES support)
