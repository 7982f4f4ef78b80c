drywave_library(ptx USES support target)
