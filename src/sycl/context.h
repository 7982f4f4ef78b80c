// A set of devices, and the unified shared memory (USM) that has been allocated for them.
#pragma once

#include "sycl/platform.h"

namespace drywave::sycl {

struct Allocation {
  UsmType type = UsmType::Unknown;
  Device* device = nullptr;
  char* start = nullptr;
  size_t size = 0;
  void* block = nullptr; ///< What HIP gave, which starts earlier if it was not aligned enough.
};

class Context : public Handle {
public:
  explicit Context(std::span<Device* const> devices) : devices(devices.begin(), devices.end()) {}
  ~Context();

  void requireMember(const Device& device) const;
  void callWhenDestroyed(void (*function)(void*), void* data);

  void* allocate(UsmType type, Device* device, const UsmDescription* description, size_t size);
  void free(void* start);
  /// The one that holds the address, else one of an unknown type. HIP could tell, but differently in each version.
  Allocation allocationAt(const void* address);

  const std::vector<Device*> devices;

private:
  std::mutex mutex_;
  std::map<const char*, Allocation> allocations_;
  std::vector<std::pair<void (*)(void*), void*>> farewells_;
};

} // namespace drywave::sycl
