// What a program can put in a stream. Each is a plain value whose arguments have been checked, so a stream can run it,
// or hand it to a capture that keeps it and submits it again and again.
#pragma once

#include "device/launch.h"
#include "hip/box.h"
#include "hip/event.h"
#include "hostcall/grid_group.h"

#include <functional>
#include <variant>

namespace drywave::hip {

class Gpu;

struct KernelLaunch {
  const void* entry = nullptr; ///< As the program named the kernel: by its host address, or by a function's handle.
  Gpu* gpu = nullptr;
  device::Launch launch;     ///< Without services, which each run gets anew.
  hostcall::GridGroup group; ///< For a launch that cooperates with those on other devices.
};

enum class CopyKind : int { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default, WithoutKernels = 1024 };

struct Copy {
  Box to, from;
  Extent extent;
  CopyKind kind = CopyKind::Default;
};

/// Repeats the low `valueBytes` of `value` along each row.
struct Fill {
  Box to;
  Extent extent;
  uint32_t value = 0;
  unsigned valueBytes = 1;
};

struct HostCall {
  void (*function)(void*);
  void* data;
};

struct RecordEvent {
  std::shared_ptr<Event> event;
  bool external = false; ///< A capture keeps it as a node, and does not take it for an edge.
};

/// Waits for the event's latest record, as of the moment when this is submitted.
struct WaitForEvent {
  std::shared_ptr<Event> event;
  bool external = false; ///< As above.
};

/// Gives an allocation back to whoever lent it.
struct Free {
  void* address;
};

struct WriteValue {
  void* address;
  unsigned bytes;
  uint64_t value;
};

/// Holds the stream until the bits at `address` that `mask` keeps stand in `relation` to `value`.
struct WaitForValue {
  enum class Relation : unsigned { AtLeast, Equal, And, Nor };

  const void* address;
  unsigned bytes;
  uint64_t value, mask;
  Relation relation;
};

/// Anything else. No graph has a node for it.
struct Task {
  std::function<void()> run;
  bool evenAfterFailure = false;
};

using Operation =
    std::variant<KernelLaunch, Copy, Fill, HostCall, RecordEvent, WaitForEvent, Free, WriteValue, WaitForValue, Task>;

} // namespace drywave::hip
