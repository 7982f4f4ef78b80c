drywave_library(check_dynamic USES check device)
