drywave_library(hip_texture USES hip)
