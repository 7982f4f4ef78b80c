#include "device/arena.h"

#include "support/bits.h"

#include <sys/mman.h>

#include <algorithm>

namespace drywave::device {
namespace {

constexpr uint64_t smallestArena = 64 << 20;
/// A gap is as large as the allocation before it, within these limits.
constexpr uint64_t smallestGap = 64 << 10, largestGap = 1 << 30;

} // namespace

Arena::~Arena() {
  if (begin_ != 0)
    munmap(pointerTo(begin_), size_);
}

bool Arena::map() {
  for (; size_ >= smallestArena; size_ /= 4) {
    void* start = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
      continue;
    madvise(start, size_, page_ == hugePage ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    madvise(start, size_, MADV_DONTDUMP);
    begin_ = reinterpret_cast<uint64_t>(start);
    return true;
  }
  return false;
}

uint64_t Arena::take(uint64_t bytes) {
  if ((begin_ == 0 && !map()) || bytes > size_)
    return 0;
  const uint64_t span = roundUp(bytes + std::clamp(bytes, smallestGap, largestGap), page_);
  const uint64_t first = roundUp(begin_ + smallestGap, page_);
  uint64_t address = findRoom(std::max(cursor_, first), span);
  if (address == 0)
    address = findRoom(first, span);
  if (address != 0)
    cursor_ = taken_[address] = address + span;
  return address;
}

uint64_t Arena::findRoom(uint64_t from, uint64_t span) const {
  for (auto next = taken_.lower_bound(from); next != taken_.end() && next->first - from < span; ++next)
    from = next->second;
  return from + span <= begin_ + size_ ? from : 0;
}

void Arena::give(uint64_t address) {
  const uint64_t end = taken_.extract(address).mapped();
  madvise(pointerTo(address), end - address, MADV_DONTNEED);
}

} // namespace drywave::device
