#include "profile/traffic.h"

#include "support/bits.h"

#include <algorithm>
#include <array>
#include <bit>

namespace drywave::profile {
namespace {

constexpr unsigned mostBanks = 64;

unsigned passesFor(std::span<const LaneAddress> lanes, unsigned bytes, unsigned banks) {
  std::array<uint64_t, 2 * mostBanks> dwords; // A misaligned lane reaches one more than its share.
  size_t count = 0;
  for (const auto& [lane, address] : lanes)
    for (uint64_t dword = address / 4; 4 * dword < address + bytes; ++dword)
      dwords[count++] = dword;
  std::sort(dwords.begin(), dwords.begin() + count);

  std::array<uint8_t, mostBanks> wanted{};
  for (const uint64_t dword : std::span(dwords.begin(), std::unique(dwords.begin(), dwords.begin() + count)))
    ++wanted[dword % banks];
  return std::ranges::max(wanted);
}

} // namespace

void countSegments(std::span<LaneAddress> lanes, unsigned bytes, Counts& counts) {
  std::ranges::sort(lanes, {}, &LaneAddress::address);
  uint64_t counted = 0; // The end of what earlier lanes want.
  for (const auto& [lane, address] : lanes) {
    const uint64_t end = address + bytes;
    counts.usefulBytes += end - std::max(address, counted);
    counts.segments += divideUp(end, segmentBytes) - std::max(address / segmentBytes, divideUp(counted, segmentBytes));
    counted = end;
  }
}

unsigned ldsBanksOf(const target::Target& target) {
  // The targets that give a workgroup more than 64 KiB have twice the banks.
  return target.maxLdsBytes > 64 * 1024 ? mostBanks : mostBanks / 2;
}

void countLdsPasses(std::span<const LaneAddress> lanes, unsigned bytes, unsigned banks, Counts& counts) {
  const unsigned together = banks / std::bit_ceil(divideUp(bytes, 4));
  while (!lanes.empty()) {
    const auto end = std::ranges::find_if(
        lanes, [&](const LaneAddress& each) { return each.lane / together != lanes.front().lane / together; });
    const unsigned passes = passesFor({lanes.begin(), end}, bytes, banks);
    counts.ldsPasses += passes;
    counts.ldsConflicts += passes - 1;
    lanes = {end, lanes.end()};
  }
}

} // namespace drywave::profile
