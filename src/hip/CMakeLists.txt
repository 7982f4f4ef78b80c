drywave_library(hip USES support target object device capture hostcall hip_session hip_shim)
