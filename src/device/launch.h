#pragma once

#include "device/module.h"
#include "support/error.h"

namespace drywave::device {

inline constexpr uint32_t maxBlockThreads = 1024;
/// In workgroups. Besides, no dimension of a grid may hold more than 2^32 - 1 work-items.
inline constexpr Dim3 maxGrid{0x7fff'ffff, 0xffff'ffff, 0xffff'ffff};
/// For one lane.
inline constexpr uint32_t maxScratchBytes = 256 * 1024;

/// What a language runtime does for its kernels while they run: printf, assert, malloc, synchronising a grid.
class RuntimeServices {
public:
  virtual ~RuntimeServices() = default;

  /// The value of a hidden argument that the device knows nothing of, such as "hidden_hostcall_buffer",
  /// "hidden_heap_v1" or "hidden_multigrid_sync_arg". Asked once a launch, just before it starts.
  virtual uint64_t hiddenArgument(std::string_view kind) = 0;

  /// A wave has sent a message, and goes on when this returns. Many threads may be here at once.
  /// Throwing an `Error` ends the launch with it.
  virtual void receive(uint32_t message, uint32_t payload) = 0;
};

struct Launch {
  std::shared_ptr<Module> module;
  const object::Kernel* kernel = nullptr; ///< One of the module's.
  Dim3 grid, block;
  /// Whether `grid` counts work-items and not workgroups. The last workgroup of each dimension may then be partial.
  bool gridInWorkItems = false;
  unsigned dimensions = 3; ///< As OpenCL's get_work_dim reports them.
  /// The explicit arguments, each at its offset in the metadata. What is missing at the end is zero.
  Bytes arguments;
  uint32_t dynamicLdsBytes = 0;
  uint32_t stackBytes = 16 * 1024;           ///< Scratch added for each lane of a kernel whose stack size is not known.
  bool cooperative = false;                  ///< All workgroups must be able to wait for one another.
  std::shared_ptr<RuntimeServices> services; ///< Without any, their hidden arguments are null.
  /// The only workgroups to run, by their numbers along x first. They see the whole grid. Empty for all.
  std::vector<uint64_t> sample;

  void setArgument(uint64_t offset, ByteView value);

  Dim3 workgroups() const;
  Dim3 workItems() const;
  /// For one lane.
  uint64_t scratchBytes() const;
};

/// A launch that hardware or its runtime would refuse.
class InvalidLaunch : public Error {
public:
  enum class Reason : uint8_t {
    Block,        ///< Empty, or larger than any kernel may have.
    LaunchBounds, ///< Not a block that this kernel was compiled for.
    Grid,
    Lds,
    Scratch,
    WaveSize,
    Arguments,
  };

  InvalidLaunch(Reason reason, const std::string& message) : Error(ErrorKind::InvalidInput, message), reason_(reason) {}
  Reason reason() const { return reason_; }

private:
  Reason reason_;
};

/// What one launch did, or the sum of many. A run takes a wave through a region until it leaves, waits or ends.
struct Statistics {
  uint64_t launches = 0, workgroups = 0, waves = 0;
  uint64_t interpretedRuns = 0, compiledRuns = 0;
  uint64_t regionsLifted = 0;
  uint64_t regionsCompiled = 0; ///< Those that got generated code, from the cache or not.
  uint64_t regionsFromCache = 0;
  double seconds = 0;
  uint64_t cudaLaunches = 0; ///< Those that ran on an NVIDIA GPU.

  Statistics& operator+=(const Statistics& other);
  std::string json() const;
};

} // namespace drywave::device
