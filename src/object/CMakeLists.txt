drywave_library(object USES target LIBRARIES drywave::llvm ZLIB::ZLIB drywave::dw drywave::elf drywave::lz4 drywave::zstd)
