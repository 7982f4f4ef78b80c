#include "check/dynamic/zeroed_array.h"

#include "device/arena.h"

#include <sys/mman.h>

namespace drywave::check {

std::shared_ptr<void> zeroedBytes(size_t bytes) {
  constexpr size_t worthMapping = 64 << 10;
  if (bytes < worthMapping)
    return std::make_shared<uint64_t[]>(bytes / sizeof(uint64_t) + 1);
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    throw std::bad_alloc();
  if (bytes >= device::Arena::hugePage)
    madvise(start, bytes, MADV_HUGEPAGE);
  return {start, [bytes](void* mapping) { munmap(mapping, bytes); }};
}

} // namespace drywave::check
