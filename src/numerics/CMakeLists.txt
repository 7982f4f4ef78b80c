drywave_library(numerics USES support)

# Wide vectors are only passed between functions that are inlined, so how the ABI would pass them does not matter.
set_source_files_properties(panel.cpp vector_product.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
