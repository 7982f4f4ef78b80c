#pragma once

#include "lift/region.h"
#include "target/target.h"

namespace drywave::device {

enum class Engine : uint8_t {
  Auto,        ///< Interprets at once, and moves to generated code where that pays.
  Interpreter, ///< Never generates code.
  Jit,         ///< Waits for generated code, and fails when there is none.
  Cuda,        ///< Runs on an NVIDIA GPU what it can, and the rest as Auto does.
};

/// From "auto", "interp", "jit" or "cuda".
Engine parseEngine(std::string_view name);
/// From "fast" or "exact".
lift::Numerics parseNumerics(std::string_view name);

struct Options {
  target::TargetId target = target::TargetId::parse("gfx942");
  Engine engine = Engine::Auto;
  unsigned threads = 0;      ///< Zero for one a core.
  double timeoutSeconds = 0; ///< For each launch. Zero for no limit.
  lift::Numerics numerics = lift::Numerics::Fast;
  uint64_t memoryBytes = 0; ///< Zero for what the target's product has, or the host's memory if that is less.
  bool showProgress = true; ///< Of long launches, when standard error is a terminal.
  /// Runs waves and workgroups in another order, which is the same for the same seed. It takes only one thread.
  std::optional<uint64_t> scheduleSeed;

  bool showNotices = true;      ///< On standard error, of kernels that the CUDA engine leaves to the CPU.
  bool uncheckedBounds = false; ///< Only to measure what the CUDA engine's checks of global memory cost.

  /// The defaults, changed by DRYWAVE_ARCH, _ENGINE, _THREADS, _TIMEOUT, _NUMERICS and _MEMORY.
  static Options fromEnvironment();
};

/// From "512M", "1.5GiB" and the like. A bare number counts MiB.
uint64_t parseMemorySize(std::string_view text);
/// What DRYWAVE_MEMORY asks for, or zero.
uint64_t memoryBytesFromEnvironment();

inline constexpr unsigned maxDevices = 16;
/// What DRYWAVE_DEVICES asks for, or one.
unsigned deviceCountFromEnvironment();

} // namespace drywave::device
