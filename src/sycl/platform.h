// The adapter, its one platform and the devices. They last as long as the process.
#pragma once

#include "sycl/hip.h"

#include <memory>
#include <mutex>

namespace drywave::sycl {

using Sizes = std::array<size_t, 3>;

/// In nanoseconds. Events are timed on this clock too.
uint64_t hostTime();

/// HIP measures only between events. This is one whose time is known.
struct Epoch {
  explicit Epoch(hip::Stream idleStream);

  uint64_t timeOf(const hip::Marker& later) const;

  hip::Marker marker;
  uint64_t time;
};

class Device : public Handle {
public:
  explicit Device(int ordinal) : ordinal(ordinal), target(hip::targetOf(ordinal)) {}

  uint32_t attribute(hip::Attribute which) const;
  /// The attribute for x, and those for y and z that follow it.
  Sizes attributes(hip::Attribute first) const;
  /// HIP gives durations as floats, which lose precision as they grow, so an epoch serves for only a second.
  std::shared_ptr<const Epoch> recentEpoch();

  const int ordinal;
  const std::string target;

private:
  std::mutex mutex_;
  hip::Stream idleStream_ = nullptr;
  std::shared_ptr<const Epoch> epoch_;
};

struct Platform : Handle {
  static Platform& get();

  std::vector<Device*> devices;
  std::string version; ///< As in "HIP 6.3".
};

} // namespace drywave::sycl
