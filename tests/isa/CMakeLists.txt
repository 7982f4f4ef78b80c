drywave_tests(isa USES isa lift)
