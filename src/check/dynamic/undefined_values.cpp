// Copying is no use of a value, or every copy of a struct would be an error because of its padding. But a result that
// is a mere copy of uninitialised memory is a bug. The two are told apart by their shape: padding is shorter than the
// struct's alignment, so a lane that stores it stores some defined bytes in the same instruction.
#include "check/dynamic/undefined_values.h"

#include "ir/atomic.h"
#include "support/bits.h"

#include <algorithm>
#include <numeric>

namespace drywave::check {
namespace {

using ir::Space;

constexpr unsigned largestAlignment = 16;

unsigned flagsFor(unsigned bytes) { return (1U << std::min(bytes, 4U)) - 1; }

uint32_t bitsOfBytes(unsigned flags) { return (flags * 0x0020'4081U & 0x0101'0101U) * 0xff; }

/// A byte with any defined bit counts as defined, as after setting one bit field.
unsigned definedBytesOf(uint32_t shadow) {
  unsigned flags = 0;
  for (unsigned byte = 0; byte < 4; ++byte)
    flags |= (shadow >> 8 * byte & 0xff) != 0xff ? 1U << byte : 0;
  return flags;
}

/// Looks at the inactive lanes too, which is quicker.
bool isZero(const Touch& touch, const engine::Place& shadow) {
  if (!shadow.varying())
    return shadow.uniform(touch.wave) == 0;
  const uint32_t* lanes = shadow.lanes(touch.wave);
  return std::accumulate(lanes, lanes + touch.call.waveSize, 0U, std::bit_or()) == 0;
}

/// Allocations start as zeros, so any other byte has been written, if only by the host through a plain pointer.
unsigned nonZeroBytes(const uint8_t* memory, unsigned flags) {
  unsigned found = 0;
  for (unsigned byte = 0; byte < 4; ++byte)
    found |= (flags >> byte & 1) != 0 && memory[byte] != 0 ? 1U << byte : 0;
  return found;
}

} // namespace

void UndefinedValues::load(const Touch& touch) {
  const DefinedBytes defined = touch.area->defined;
  if (!defined)
    return;
  bool allDefined = true;
  touch.forEachRun(
      [&](unsigned lane, unsigned bytes) { allDefined &= defined.coversDwordsOf(touch.offsets[lane], bytes); });
  for (unsigned at = 0; !allDefined && at < touch.bytes; at += 4)
    forEachLane(touch.lanes, [&](unsigned lane) {
      if (const unsigned undefined = flagsFor(touch.bytes - at) & ~defined.get(touch.offsets[lane] + at))
        loadUndefined(touch, lane, at / 4, undefined);
    });
}

void UndefinedValues::loadUndefined(const Touch& touch, unsigned lane, unsigned dword, unsigned undefined) {
  const Area& area = *touch.area;
  const uint64_t offset = touch.offsets[lane] + 4 * dword;
  if (area.space == Space::Global)
    undefined &= ~nonZeroBytes(touch.memory() + offset, undefined);
  if (undefined == 0)
    return;
  touch.call.results[dword].set(touch.wave, lane, bitsOfBytes(undefined));

  Origin origin{touch.locationOf(offset + std::countr_zero(undefined)), touch.instruction()};
  const uint64_t start = offset / largestAlignment * largestAlignment;
  for (uint64_t near = start; near < std::min(start + largestAlignment, area.size); near += 4)
    origin.amidData |= area.defined.get(near) != 0;
  origins_[lane] = origin;
  lanesWithOrigin_ |= uint64_t{1} << lane;
  latestLane_ = lane;
}

void UndefinedValues::store(const Touch& touch) {
  const Area& area = *touch.area;
  const engine::Place* shadows = &touch.call.operands[ProbeData + touch.access.dwords()];
  const unsigned dwords = divideUp(touch.bytes, 4);
  if (std::all_of(shadows, shadows + dwords, [&](const engine::Place& shadow) { return isZero(touch, shadow); })) {
    if (area.defined)
      touch.forEachRun([&](unsigned lane, unsigned bytes) { area.defined.fill(touch.offsets[lane], bytes, true); });
    return;
  }
  bool reported = false;
  forEachLane(touch.lanes, [&](unsigned lane) {
    std::array<uint8_t, 16> flags;
    bool anyDefined = false, computedFromUndefined = false;
    for (unsigned dword = 0; dword < dwords; ++dword) {
      const unsigned stored = flagsFor(touch.bytes - 4 * dword);
      const uint32_t shadow = shadows[dword].at(touch.wave, lane) & bitsOfBytes(stored);
      flags[dword] = (shadow == 0 ? 15 : definedBytesOf(shadow)) & stored;
      anyDefined |= flags[dword] != 0;
      computedFromUndefined |= shadow != 0 && (touch.detail.computed >> dword & 1) != 0;
      // A copy has no byte that is undefined only in part.
      computedFromUndefined |= shadow != bitsOfBytes(stored & ~flags[dword]) && !touch.detail.setsBitFields;
    }
    if (area.holdsResults && (computedFromUndefined || (!anyDefined && !isPadding(touch, lane)))) [[unlikely]] {
      if (!std::exchange(reported, true))
        report("result", "is stored to global memory", touch.instruction(), touch.who.inLane(lane));
      flags.fill(15); // Whatever reads it has no fault of its own.
    }
    if (strayInstruction_ == touch.instruction() && (strayLanes_ >> lane & 1) != 0)
      flags.fill(15); // Its address has been reported.
    for (unsigned dword = 0; area.defined && dword < dwords; ++dword)
      area.defined.set(touch.offsets[lane] + 4 * dword, std::min(touch.bytes - 4 * dword, 4U), flags[dword]);
  });
}

/// A loop that copies structs a word or a byte at a time does store padding on its own.
bool UndefinedValues::isPadding(const Touch& touch, unsigned lane) const {
  const Origin& origin = origins_[lane];
  return (lanesWithOrigin_ >> lane & 1) != 0 && origin.amidData &&
         (origin.location.space == Space::Global || touch.bytes == 1);
}

void UndefinedValues::modify(const Touch& touch) {
  load(touch);
  const Area& area = *touch.area;
  const bool replaces = touch.access.atomic == ir::AtomicOp::Swap;
  bool reported = false;
  forEachLane(touch.lanes, [&](unsigned lane) {
    bool undefined = touch.call.operands[ProbeData].at(touch.wave, lane) != 0;
    for (const engine::Place& old : touch.call.results)
      undefined |= !replaces && old.at(touch.wave, lane) != 0;
    if (undefined && area.holdsResults && !std::exchange(reported, true))
      report("result", "goes into an atomic operation on global memory", touch.instruction(), touch.who.inLane(lane));
    if (area.defined && (undefined || replaces))
      area.defined.fill(touch.offsets[lane], touch.bytes, !undefined || area.holdsResults);
  });
}

void UndefinedValues::use(const engine::Wave& wave, const ir::Node& probe, uint64_t lanes, const Who& who) {
  const auto kind = static_cast<ProbeKind>(probe.as<ir::Probe>().kind);
  if (kind == ProbeKind::UndefinedAddress) {
    strayInstruction_ = probe.address;
    strayLanes_ = lanes;
  }
  if (lanes == 0)
    return;
  // Threads past the end of the data have to stay for the barriers. Libraries let them work on whatever their registers
  // hold, in ways that cancel out, and no shadow can follow that.
  const bool mayBeIdling = wave.arrivals != 0 && lanesWithOrigin_ == 0;
  const Who thread = who.inLane(std::countr_zero(lanes));
  if (kind == ProbeKind::UndefinedAddress)
    report("address", "is used as an address", probe.address, thread,
           mayBeIdling && static_cast<Space>(probe.as<ir::Probe>().detail) == Space::Lds);
  else
    report("branch", "decides a branch", probe.address, thread, mayBeIdling && kind == ProbeKind::UndefinedExec);
}

void UndefinedValues::report(std::string_view kind, std::string_view use, uint32_t instruction, const Who& who,
                             bool possible) const {
  reporter_.report({Tool::Init, kind, instruction, 0, possible}, who, [&](Finding& finding) {
    finding.summary = fmt::format("an uninitialised value {}", use);
    if (lanesWithOrigin_ == 0) {
      finding.hint =
          "this wave has read no uninitialised memory, so the value comes from a register that was never set";
      return;
    }
    const unsigned lane = who.lane && (lanesWithOrigin_ >> *who.lane & 1) != 0 ? *who.lane : latestLane_;
    const Origin& origin = origins_[lane];
    finding.sites.front().role = "use";
    finding.sites.push_back(reporter_.siteOf(origin.instruction, who.inLane(lane), "read"));
    finding.hint = fmt::format("the last uninitialised memory read before this was at {}", origin.location.str());
    reporter_.locate(finding, origin.location);
  });
}

} // namespace drywave::check
