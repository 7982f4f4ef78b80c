drywave_tests(object USES object toolchain LIBRARIES ZLIB::ZLIB drywave::zstd)
