drywave_library(check USES support object device LIBRARIES nlohmann_json::nlohmann_json drywave::dw)
