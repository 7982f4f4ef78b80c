drywave_library(check_code USES check isa inspect)
