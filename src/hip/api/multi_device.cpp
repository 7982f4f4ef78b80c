// One launch on each of several devices, whose grids may wait for one another.
#include "hip/api/call.h"
#include "hip/api/launches.h"

#include <algorithm>

namespace drywave::hip {

/// hipLaunchParams.
struct LaunchByAddress {
  const void* entry;
  Dim3 grid, block;
  void** arguments;
  size_t sharedBytes;
  Stream* stream;
};

/// hipFunctionLaunchParams.
struct LaunchByHandle {
  const Function* entry;
  Dim3 grid, block;
  unsigned sharedBytes;
  Stream* stream;
  void** arguments;
};

namespace {

constexpr unsigned skipWaitBefore = 1, skipWaitAfter = 2;

struct Share {
  std::shared_ptr<Stream> stream;
  KernelLaunch kernel;
};

void formGroup(Runtime& runtime, std::span<Share> shares) {
  hostcall::GridGroup group{.grids = static_cast<uint32_t>(shares.size())};
  group.barrier.reset(runtime.allocations.allocate(runtime.gpu(), hostcall::GridGroup::barrierBytes,
                                                   {.kind = device::MemoryKind::Host, .name = "barrier of all grids"}),
                      [&runtime](const void* barrier) { runtime.allocations.free(barrier); });
  for (const Share& share : shares)
    group.allWorkItems += share.kernel.launch.workItems().volume();
  for (Share& share : shares) {
    share.kernel.group = group;
    ++group.index;
    group.earlierWorkItems += share.kernel.launch.workItems().volume();
  }
}

template <typename Description>
Status launchAll(const Description* descriptions, unsigned count, unsigned flags, bool cooperative) {
  return call([&](Runtime& runtime) {
    require(descriptions != nullptr && count != 0 && std::cmp_less_equal(count, runtime.gpus.count()));
    require((flags & ~(skipWaitBefore | skipWaitAfter)) == 0);
    std::vector<Share> shares;
    for (const Description& one : std::span(descriptions, count)) {
      require(one.stream != nullptr && one.entry != nullptr, Status::InvalidHandle);
      const std::shared_ptr<Stream> stream = runtime.streams.find(one.stream, Status::InvalidValue);
      require(std::ranges::none_of(shares, [&](const Share& other) { return other.kernel.gpu == &stream->gpu; }),
              Status::InvalidDevice);
      shares.push_back({stream, checkedLaunch(runtime, stream->gpu, one.entry,
                                              {one.grid, one.block, one.sharedBytes, cooperative}, one.arguments)});
    }
    const auto waitUnless = [&](unsigned skip) {
      for (const Share& share : shares)
        if ((flags & skip) == 0)
          runtime.streams.synchronize(*share.stream);
      runtime.checkHealth();
    };

    if (cooperative)
      formGroup(runtime, shares);
    waitUnless(skipWaitBefore);
    for (Share& share : shares)
      runtime.submit(*share.stream, std::move(share.kernel));
    waitUnless(skipWaitAfter);
  });
}

} // namespace

extern "C" {

Status hipLaunchCooperativeKernelMultiDevice(const LaunchByAddress* launches, int count, unsigned flags) {
  return launchAll(launches, count, flags, true);
}

Status hipModuleLaunchCooperativeKernelMultiDevice(const LaunchByHandle* launches, unsigned count, unsigned flags) {
  return launchAll(launches, count, flags, true);
}

Status hipExtLaunchMultiKernelMultiDevice(const LaunchByAddress* launches, int count, unsigned flags) {
  return launchAll(launches, count, flags, false);
}

} // extern "C"
} // namespace drywave::hip
