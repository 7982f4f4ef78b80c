drywave_library(hip_session USES support)
