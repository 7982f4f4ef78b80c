drywave_library(rewrite_translate USES object)
