drywave_library(hostcall USES support device)
