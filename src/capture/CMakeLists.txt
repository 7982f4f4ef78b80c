drywave_library(capture USES support object device)
