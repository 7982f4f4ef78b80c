#include "hip/notes.h"

#include "device/memory.h"
#include "support/bits.h"

#include <sys/mman.h>

#include <cstring>

namespace drywave::hip {

std::pair<Notes::Stretches::iterator, Notes::Stretches::iterator> Notes::isolate(const void* start, size_t size) {
  const auto splitAt = [&](uint64_t page) {
    const auto next = stretches_.upper_bound(page);
    return stretches_.emplace(page, next == stretches_.begin() ? Advice() : std::prev(next)->second).first;
  };
  const auto address = reinterpret_cast<uint64_t>(start);
  return {splitAt(address / pageBytes), splitAt(divideUp(address + size, pageBytes))};
}

void Notes::advise(const void* start, size_t size, const std::function<void(Advice&)>& change) {
  const std::lock_guard lock(mutex_);
  for (auto [stretch, end] = isolate(start, size); stretch != end; ++stretch)
    change(stretch->second);
}

std::vector<Advice> Notes::adviceOn(const void* start, size_t size) {
  std::vector<Advice> all;
  advise(start, size, [&](const Advice& advice) { all.push_back(advice); });
  return all;
}

FileAddress Notes::share(void* start, size_t size) {
  const std::lock_guard lock(mutex_);
  if (!file_) {
    device::Memory::keepHome(start);
    MemoryFile file(roundUp(size, pageBytes));
    munmap(std::memcpy(file.map(), start, size), file.size());
    file.map(start, file.size());
    file_ = std::move(file);
  }
  return file_->address();
}

void Notes::unshare(void* start) {
  const std::lock_guard lock(mutex_);
  if (file_)
    replaceWithZeros(start, file_->size());
  file_.reset();
}

} // namespace drywave::hip
