drywave_tests(cuda_driver USES support LIBRARIES cuda_stand_in)
