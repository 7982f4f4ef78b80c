#pragma once

#include "device/device.h"
#include "device/kernarg.h"
#include "device/observer.h"
#include "device/region_cache.h"
#include "engine/jit/tiered_region.h"

#include <map>

namespace drywave::device {

using engine::jit::TieredRegion;

struct CudaKernel;

/// What outlasts a launch of a kernel: the regions that have been lifted for it. Any thread may call any member.
class KernelCode {
public:
  KernelCode(const Device& device, const object::CodeObject& code, std::string_view codeHash,
             const object::Kernel& kernel);

  /// No two kernels share it, even if one takes the other's place in memory.
  uint64_t serial() const { return serial_; }
  const lift::Machine& machine() const { return machine_; }
  const KernargLayout& kernarg() const { return kernarg_; }
  /// Null unless a tool watches this kernel.
  KernelObserver* observer() const { return observer_.get(); }

  /// Where workgroups of this shape start.
  TieredRegion& entry(Dim3 block, Statistics& statistics);
  /// Where a wave goes on that left a region for `address` in the image. Null when there is no code there.
  TieredRegion* continuation(uint64_t address, uint64_t state, Statistics& statistics);

  /// The kernel and all that it calls, after `optimise`. `which` tells it from the results of other functions.
  ir::Region program(std::string_view which, Dim3 block, Statistics& statistics,
                     const std::function<ir::Region(ir::Region)>& optimise) const;

  // For the thread whose turn it is on the NVIDIA GPU.
  std::map<std::string, std::shared_ptr<const CudaKernel>> cudaKernels;
  bool hasBeenLeftToCpu = false;

  /// How long one thread took for a wave in the last launch.
  std::atomic<double> secondsPerWave = 1e-6;

private:
  ir::Region prepare(std::string_view which, Statistics& statistics, const std::function<ir::Region()>& lift);

  const object::CodeObject& code_;
  lift::Machine machine_;
  KernargLayout kernarg_;
  uint64_t serial_;
  RegionCache cache_;
  std::unique_ptr<KernelObserver> observer_;

  ForkSafeMutex mutex_;
  std::map<Dim3, TieredRegion> entries_;
  std::map<std::pair<uint64_t, uint64_t>, TieredRegion> continuations_;
};

void count(engine::jit::Origin origin, Statistics& statistics);

} // namespace drywave::device
