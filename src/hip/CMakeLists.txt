drywave_library(hip USES support target object device hostcall hip_session hip_shim)
