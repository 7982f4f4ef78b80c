drywave_tests(conformance USES conformance)
