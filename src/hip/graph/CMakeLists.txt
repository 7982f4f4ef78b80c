drywave_library(hip_graph USES hip)
