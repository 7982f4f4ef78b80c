#pragma once

#include <cstdint>
#include <string>

namespace drywave::toolchain {

enum class Language : uint8_t {
  Hip, ///< C++ too, as hipcc has it.
  Sycl,
  OpenCl,
  Assembly,
  LlvmIr,
  Ptx,
  HostC,
  HostBinary, ///< An object file or library, for the linker.
};

struct Source {
  std::string path;
  Language language = Language::Hip;
  std::string clangType; ///< What follows -x.

  /// Tells the language by the extension. A missing file or an unknown extension is an invalid-input error.
  static Source classify(const std::string& path);

  /// The same where no host code is wanted, so that a library with NVIDIA's code stands for its PTX.
  static Source classifyForKernels(const std::string& path);

  /// The same with C++ taken as SYCL. Other device code is an error, since DPC++ cannot link it.
  Source asSycl() const;

  bool hasHostCode() const { return language == Language::Hip || language == Language::Sycl || isHostOnly(); }
  bool isHostOnly() const { return language == Language::HostC || language == Language::HostBinary; }
  /// The file's name without its folder and extension.
  std::string stem() const;
};

/// Whether the name is that of a source file with device code.
bool isDeviceSource(const std::string& path);
/// Whether the name is that of plain C++, which may be HIP or SYCL.
bool isCppSource(const std::string& path);
/// Whether the file is PTX, or a library or the like that holds NVIDIA's code.
bool isPtxSource(const std::string& path);

} // namespace drywave::toolchain
