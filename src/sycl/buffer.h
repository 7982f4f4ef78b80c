// A buffer belongs to a context, and so to all of its devices. It gets memory on each when that one first uses it, and
// its contents follow whichever device wrote last.
#pragma once

#include "sycl/queue.h"

namespace drywave::sycl {

enum class Access : uint8_t { Read, Write };

class Buffer : public Handle {
public:
  Buffer(Context& context, MemoryFlag flags, size_t size, void* host);
  /// A part of another.
  Buffer(const Buffer& whole, const BufferRegion& region);

  /// The address of some of its bytes on the submission's device, which is brought up to date.
  char* at(const Submission& submission, Access access, size_t offset, size_t bytes) const;
  /// The address of its start, for a program that goes on with HIP.
  char* on(Device& device) const;

  void* map(const Submission& submission, MapFlag flags, size_t offset, size_t bytes);
  void unmap(const Submission& submission, void* address);

  const Retained<Context> context;
  const size_t size;

private:
  class Contents;
  struct Mapping {
    size_t offset, size;
    bool isWritten;
    std::unique_ptr<char[]> memory; ///< Null where the program's own is used.
  };

  std::shared_ptr<Contents> contents_;
  size_t origin_ = 0;
  char* host_ = nullptr; ///< Where the program wants it mapped.
  std::mutex mutex_;
  std::multimap<void*, Mapping> mappings_;
};

} // namespace drywave::sycl
