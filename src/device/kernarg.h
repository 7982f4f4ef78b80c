// What a kernel finds in memory when it starts: its arguments, its dispatch packet and its queue.
#pragma once

#include "device/buffers.h"
#include "device/launch.h"

namespace drywave::device {

struct KernargAddresses {
  uint64_t arguments = 0, packet = 0, queue = 0;
};

/// Where a kernel's hidden arguments go, and how to get their values.
class KernargLayout {
public:
  explicit KernargLayout(const object::Kernel& kernel);

  KernargAddresses write(const Launch& launch, uint64_t imageAddress, DeviceBuffer& buffer) const;

private:
  struct Hidden {
    const object::KernelArgument* argument;
    /// Null for one that the runtime's services supply.
    uint64_t (*value)(const Launch&, const KernargAddresses&);
  };

  uint64_t bytes_;
  std::vector<Hidden> hidden_;
};

} // namespace drywave::device
