// What the thin libamdhip64 libraries ask of the core that they share.
#pragma once

#include <cstddef>
#include <cstdint>

namespace drywave::hip {

/// What a compiler puts in each host object to say where its device code is. Its address is the code's handle.
struct FatBinary {
  static constexpr uint32_t hipMagic = 0x48495046;

  uint32_t magic, version;
  const void* bundle;
};

/// A kernel or variable, as a program's static constructors announce it.
struct Registration {
  enum class Kind : uint8_t { Kernel, Variable, ManagedVariable };

  Kind kind;
  const FatBinary* binary;
  void* host;       ///< The address by which the program will name it. For a managed variable, its storage.
  const char* name; ///< In the device code.
  size_t size = 0;
};

struct Binding {
  void* function = nullptr; ///< Null when the call is not implemented, which the user has then been told.
  bool lasts = false;       ///< Otherwise the next call must ask again.
};

struct Core {
  Binding (*bind)(const char* name);
  void (*add)(const Registration& registration);
  void (*remove)(const FatBinary* binary);
};

/// The core's entry. `hipMajor` is the version of HIP that the program was built for.
extern "C" __attribute__((visibility("default"))) const Core* drywaveCore(int hipMajor);

} // namespace drywave::hip
