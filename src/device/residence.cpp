#include "device/residence.h"

#include "device/arena.h"
#include "support/bits.h"

#include <sys/mman.h>

#include <cstring>

namespace drywave::device {
namespace {

/// Kernels may read a little past the end, as Memory::findWindow says.
constexpr uint64_t cardGranule = 256;

/// A program that reaches for a device pointer then crashes, as it would with most GPUs, instead of reading stale
/// bytes.
void setOpen(uint64_t address, uint64_t bytes, bool open) {
  const uint64_t pages = roundUp(bytes, Arena::smallPage);
  mprotect(pointerTo(address), pages, open ? PROT_READ | PROT_WRITE : PROT_NONE);
  if (!open)
    madvise(pointerTo(address), pages, MADV_DONTNEED);
}

} // namespace

Residence& Residence::get() {
  static Residence& residence = *new Residence;
  instance = &residence;
  return residence;
}

uint64_t Residence::admit(uint64_t address, uint64_t bytes, bool mayMove) {
  const std::lock_guard lock(mutex_);
  releaseForgotten();
  Place& place = places_[address];
  place.bytes = bytes;
  if (place.onCard == 0) {
    place.pinned = !mayMove || place.stays;
    place.onCard = place.pinned ? card.pin(address, bytes) : card.allocate(roundUp(bytes, cardGranule));
  }
  if (!place.pinned && !place.away) {
    card.upload(place.onCard, pointerTo(address), roundUp(bytes, cardGranule));
    setOpen(address, bytes, false);
    place.away = true;
  }
  return place.onCard;
}

Residence::Places::iterator Residence::find(uint64_t address) {
  auto found = places_.upper_bound(address);
  if (found == places_.begin())
    return places_.end();
  --found;
  return address - found->first < found->second.bytes ? found : places_.end();
}

void Residence::moveHome(uint64_t address, Place& place) {
  if (!place.away)
    return;
  setOpen(address, place.bytes, true);
  card.download(pointerTo(address), place.onCard, place.bytes);
  place.away = false;
  ++version_;
}

void Residence::bringHome(uint64_t address) {
  const std::lock_guard lock(mutex_);
  if (const auto found = find(address); found != places_.end())
    moveHome(found->first, found->second);
}

void Residence::keepHome(uint64_t address) {
  const std::lock_guard lock(mutex_);
  forget(address, false);
  places_[address].stays = true;
}

void Residence::bringAllHome() {
  const std::lock_guard lock(mutex_);
  for (auto& [address, place] : places_)
    moveHome(address, place);
}

uint64_t Residence::whereAway(const void* pointer) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const auto found = find(address);
  return found != places_.end() && found->second.away ? found->second.onCard + (address - found->first) : 0;
}

void Residence::copy(void* to, const void* from, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const uint64_t target = whereAway(to), source = whereAway(from);
  if (target != 0 && source != 0)
    card.copy(target, source, bytes);
  else if (target != 0)
    card.upload(target, from, bytes);
  else if (source != 0)
    card.download(to, source, bytes);
  else
    std::memmove(to, from, bytes);
}

void Residence::fill(void* to, uint32_t value, unsigned valueBytes, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const uint32_t used = ~0U >> (32 - 8 * valueBytes), word = (value & used) * (~0U / used);
  if (const uint64_t target = whereAway(to); target != 0 && word == std::rotl(word, 8))
    return card.fill(target, static_cast<uint8_t>(word), bytes);
  const std::vector<uint32_t> piece(divideUp(std::min<uint64_t>(bytes, 4 << 20), sizeof word), word);
  for (uint64_t done = 0; done < bytes; done += piece.size() * sizeof word)
    copy(static_cast<uint8_t*>(to) + done, piece.data(), std::min(bytes - done, piece.size() * sizeof word));
}

void Residence::forget(uint64_t address, bool borrowed) {
  const std::lock_guard lock(mutex_);
  const auto found = places_.find(address);
  if (found == places_.end() || (borrowed && !found->second.pinned))
    return;
  if (found->second.away)
    setOpen(address, found->second.bytes, true);
  if (found->second.onCard != 0)
    forgotten_.push_back(*found);
  places_.erase(found);
  ++version_;
  if (const std::unique_lock idle(turn, std::try_to_lock); idle)
    releaseForgotten();
}

void Residence::releaseForgotten() {
  for (const auto& [address, place] : forgotten_)
    place.pinned ? card.unpin(address) : card.free(place.onCard);
  forgotten_.clear();
}

} // namespace drywave::device
