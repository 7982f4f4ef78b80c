drywave_library(check_suite USES check check_code check_dynamic device)
