drywave_library(hip USES support target object device capture check_suite profile hostcall rewrite_results hip_session hip_shim)
