drywave_tests(isa USES isa)
