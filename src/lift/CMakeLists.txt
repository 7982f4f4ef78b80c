drywave_library(lift USES isa object ir numerics)

file(GLOB families CONFIGURE_DEPENDS */*.cpp)
target_sources(drywave_lift PRIVATE ${families})
