// NVIDIA's code, in whatever holds it: fatbins in programs, libraries and archives, or on their own.
#pragma once

#include "object/compression.h"

#include <optional>
#include <string>

namespace drywave::object {

/// One entry of a fatbin, found but not yet decompressed. It points into the file's bytes.
struct NvidiaModule {
  enum class Kind : uint8_t {
    Ptx,
    Cubin, ///< Machine code.
    Other, ///< Such as the intermediate code of link-time optimisation.
  };

  unsigned number = 0, fatbin = 0; ///< Both counted from one, through the whole file.
  std::string member;              ///< Of an archive.
  Kind kind = Kind::Ptx;
  unsigned sm = 0;
  std::optional<Compression> compression;
  ByteView stored;
  uint64_t plainBytes = 0;

  /// As in "sm_89".
  std::string architecture() const;
  /// As in "module 3 (PTX for sm_89, in blur.o)".
  std::string str() const;

  /// Decompressed; PTX comes without the NULs that it ends in.
  Bytes contents() const;
  /// The symbols of the kernels that these contents define.
  std::vector<std::string> kernelsIn(ByteView contents) const;
};

/// Empty when there are none. PTX text counts as a file with one module.
std::vector<NvidiaModule> findNvidiaModules(ByteView file);

} // namespace drywave::object
