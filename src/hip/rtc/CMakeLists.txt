drywave_library(hip_rtc USES support target toolchain)
