drywave_library(support)
