// Storage that one launch after another reuses. Both kinds only grow, and lose their contents when they do.
#pragma once

#include "device/memory.h"

#include <string_view>

namespace drywave::device {

/// Host memory, aligned to 64.
class HostBuffer {
public:
  uint8_t* reserve(size_t bytes) {
    if (bytes >= lines_.size() * sizeof(Line)) [[unlikely]]
      lines_.assign(bytes / sizeof(Line) + 2, {});
    return reinterpret_cast<uint8_t*>(lines_.data());
  }

private:
  struct alignas(64) Line {
    std::array<uint8_t, 64> bytes;
  };
  std::vector<Line> lines_;
};

/// Memory that kernels may reach by address.
class DeviceBuffer {
public:
  DeviceBuffer(Memory& memory, std::string_view name, bool writable)
      : memory_(memory), name_(name), writable_(writable) {}
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() {
    if (data_ != nullptr)
      memory_.free(data_);
  }

  uint8_t* reserve(size_t bytes) {
    if (bytes > size_) {
      void* larger =
          memory_.allocate(bytes, {.kind = MemoryKind::Runtime, .writable = writable_, .name = std::string(name_)});
      if (larger == nullptr)
        throw std::bad_alloc();
      memory_.free(data_);
      data_ = static_cast<uint8_t*>(larger);
      size_ = bytes;
    }
    return data_;
  }

private:
  Memory& memory_;
  std::string_view name_;
  bool writable_;
  uint8_t* data_ = nullptr;
  size_t size_ = 0;
};

} // namespace drywave::device
