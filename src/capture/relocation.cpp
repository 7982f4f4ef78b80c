#include "capture/relocation.h"

namespace drywave::capture {
namespace {

struct AddressField {
  uint64_t mask;
  unsigned shift;
};

AddressField fieldOf(Pointer::Form form) {
  constexpr std::array<AddressField, 3> fields{{{UINT64_MAX, 0}, {(1ULL << 40) - 1, 8}, {(1ULL << 48) - 1, 0}}};
  return fields.at(std::to_underlying(form));
}

} // namespace

uint64_t Pointer::addressIn(uint64_t word) const {
  const auto [mask, shift] = fieldOf(form);
  return (word & mask) << shift;
}

uint64_t Pointer::withAddress(uint64_t word, uint64_t address) const {
  const auto [mask, shift] = fieldOf(form);
  return (word & ~mask) | (address >> shift & mask);
}

Relocation::Relocation(const Capture& capture, std::vector<uint64_t> addresses)
    : capture_(capture), addresses_(std::move(addresses)) {
  std::map<unsigned, uint64_t> addressesByNumber;
  for (size_t i = 0; i < addresses_.size(); ++i) {
    places_.add(addresses_[i], capture.allocations[i].before.size(), i);
    addressesByNumber[capture.allocations[i].number] = addresses_[i];
  }
  for (const Pointer& pointer : capture.pointers)
    pointers_.insert({pointer.holder, {&pointer, addressesByNumber.at(pointer.target) + pointer.delta}});
}

Bytes Relocation::relocated(Bytes bytes, std::optional<unsigned> holder) const {
  for (auto [next, end] = pointers_.equal_range(holder); next != end; ++next) {
    const auto [pointer, address] = next->second;
    setWord(bytes, pointer->offset, pointer->withAddress(wordAt(bytes, pointer->offset), address));
  }
  return bytes;
}

Bytes Relocation::arguments() const { return relocated(capture_.arguments, std::nullopt); }

Bytes Relocation::contents(size_t index) const {
  const Allocation& allocation = capture_.allocations.at(index);
  return relocated(allocation.before, allocation.number);
}

void Relocation::restore(size_t index, std::span<uint8_t> contents) const {
  const Bytes start = this->contents(index);
  const Bytes& recorded = capture_.allocations[index].before;
  for (uint64_t offset = 0; offset + wordBytes <= std::min(contents.size(), start.size()); offset += wordBytes) {
    const uint64_t word = wordAt(contents, offset);
    if (word == wordAt(start, offset))
      setWord(contents, offset, wordAt(recorded, offset));
    else if (const std::optional<size_t> target = places_.find(word))
      setWord(contents, offset, word - addresses_[*target] + capture_.allocations[*target].address);
  }
}

} // namespace drywave::capture
