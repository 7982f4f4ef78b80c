drywave_library(engine_interp USES engine_core)
