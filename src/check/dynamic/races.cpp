#include "check/dynamic/races.h"

#include <cstring>

namespace drywave::check {
namespace {

using ir::Space;

// Threads share the records without locks. Two that meet within nanoseconds can miss each other; none sees a torn one.
uint64_t get(uint64_t& record) { return std::atomic_ref(record).load(std::memory_order_relaxed); }
void put(uint64_t& record, uint64_t value) { std::atomic_ref(record).store(value, std::memory_order_relaxed); }

struct Side {
  bool write;
  Atomicity atomicity;

  bool isPlain() const { return atomicity == Atomicity::Plain; }
  std::string name() const {
    const char* plain = write ? "write" : "read";
    return isPlain() ? plain : fmt::format("atomic {}", plain);
  }
};

/// Whether both accesses may have been atomic in the source, though one or both look plain.
bool mayBothBeAtomic(Side a, Side b, bool storesMayBeAtomic) {
  const auto mayBeAtomic = [&](Side side, Side other) {
    return !side.isPlain() || other.atomicity == Atomicity::Polling || (side.write && storesMayBeAtomic);
  };
  return mayBeAtomic(a, b) && mayBeAtomic(b, a);
}

} // namespace

RecordFormat::RecordFormat(uint64_t workgroups)
    : timeBits_(std::clamp<int>(64 - timeShift - std::bit_width(workgroups), 10, 31)) {}

uint64_t RecordFormat::pack(const Stamp& stamp, AccessDetail detail) const {
  return ((stamp.workgroup << timeBits_) + stamp.time) << timeShift | stamp.wave << waveShift |
         detail.site << siteShift | std::to_underlying(detail.atomicity) << atomicityShift;
}

Stamp RecordFormat::stampOf(uint64_t record) const {
  return {record >> timeShift >> timeBits_, static_cast<uint32_t>(record >> waveShift & 31),
          static_cast<uint32_t>(record >> timeShift & lastTime())};
}

/// Compares one touch with the records that it meets.
class WaveRaces::Comparison {
public:
  Comparison(WaveRaces& races, const Touch& touch, bool write)
      : launch_(races.launch_), order_(races.order_), touch_(touch), side_{write, touch.detail.atomicity} {
    const Position& position = order_.update(touch.wave.arrivals);
    const RecordFormat& format = launch_.format;
    own_ = format.pack(position.now, touch.detail);
    groupStart_ = format.pack({position.now.workgroup});
    behindFloor_ = uint64_t{position.floor} << RecordFormat::timeShift;
    ownerMask_ = format.ownerMask();
  }

  /// Whether the record is empty, the wave's own, or behind a barrier.
  bool isBehind(uint64_t record) const {
    return record - groupStart_ < behindFloor_ || ((record ^ own_) & ownerMask_) == 0 || record == 0;
  }

  /// What takes the place of `old`. The bytes of one dword are often reached by several lanes.
  uint64_t recordOver(uint64_t old, unsigned bytes) const {
    return own_ | bytes | (((old ^ own_) & RecordFormat::stampMask) == 0 ? old & RecordFormat::bytesMask : 0);
  }

  /// Whether the record, which is not behind, is of the same bytes and in conflict with this access.
  bool conflicts(uint64_t record, unsigned bytes) const {
    return (record & bytes) != 0 && (side_.isPlain() || RecordFormat::atomicityOf(record) == Atomicity::Plain);
  }

  /// Reports a conflict, unless synchronisation through memory orders it.
  [[gnu::noinline]] void examine(uint64_t record, bool isWrite, uint64_t dword, unsigned bytes) {
    if (std::exchange(examined_[isWrite], record) == record)
      return;
    const Side other{isWrite, RecordFormat::atomicityOf(record)};
    const Stamp stamp = launch_.format.stampOf(record);
    const uint32_t otherSite = RecordFormat::siteOf(record);
    if (order_.hasObserved() && isOrderedOrKnown(stamp, other, otherSite))
      return;
    if (std::exchange(reported_[isWrite], otherSite) == otherSite)
      return;
    const bool inLds = touch_.area->space == Space::Lds;
    const bool possible = (record & RecordFormat::repeated) != 0 ||
                          mayBothBeAtomic(side_, other, launch_.kernel.storesMayBeAtomic && !inLds);
    report(stamp, other, launch_.kernel.sites[otherSite], possible, 4 * dword + std::countr_zero(record & bytes));
  }

  /// Whether a store leaves the dword as it is.
  [[gnu::noinline]] bool changesNothing(uint64_t dword, unsigned bytes) {
    if (touch_.call.node->as<ir::Probe>().kind != std::to_underlying(ProbeKind::Store))
      return false;
    for (; bytes != 0; bytes &= bytes - 1) {
      const uint64_t offset = 4 * dword + std::countr_zero(bytes);
      if (offset - touch_.offsets[lane_] >= touch_.bytes)
        lane_ = touch_.laneAt(offset);
      const uint64_t position = offset - touch_.offsets[lane_];
      const uint64_t data = touch_.call.operands[ProbeData + position / 4].at(touch_.wave, lane_);
      if (touch_.memory()[offset] != static_cast<uint8_t>(data >> 8 * (position % 4)))
        return false;
    }
    return true;
  }

private:
  bool isOrderedOrKnown(const Stamp& stamp, Side other, uint32_t otherSite) {
    const std::pair<uint32_t, uint32_t> sites{touch_.detail.site, otherSite};
    if (std::exchange(searched_, otherSite) != otherSite) {
      const std::lock_guard lock(launch_.graph.mutex);
      isKnown_ = launch_.known.contains(sites);
    }
    if (isKnown_ || order_.follows(stamp, other.write && other.isPlain(), !side_.write && side_.isPlain()))
      return true;
    const std::lock_guard lock(launch_.graph.mutex);
    launch_.known.insert(sites);
    isKnown_ = true;
    return false;
  }

  void report(const Stamp& stamp, Side other, uint32_t otherInstruction, bool possible, uint64_t offset) const {
    constexpr std::string_view kinds[2][2] = {{"global-read-write", "global-write-write"},
                                              {"lds-read-write", "lds-write-write"}};
    const Location location = touch_.locationOf(offset);
    const bool sameGroup = stamp.workgroup == touch_.who.workgroup;
    const Reporter& reporter = launch_.reporter;
    const Reporter::Problem problem{Tool::Race, kinds[location.space == Space::Lds][side_.write && other.write],
                                    touch_.instruction(), otherInstruction, possible};
    reporter.report(problem, touch_.who.inLane(touch_.laneAt(offset)), [&](Finding& finding) {
      finding.summary = fmt::format("nothing orders this {} at {} after the {} of another {}", side_.name(),
                                    location.str(), other.name(), sameGroup ? "wave" : "workgroup");
      finding.sites.front().role = side_.name();
      finding.sites.push_back(
          reporter.siteOf(otherInstruction, {stamp.workgroup, stamp.wave}, "other " + other.name()));
      reporter.locate(finding, location);
      finding.hint = possible ? "this is no bug if both are atomic in the source, which the machine code does not show"
                     : sameGroup
                         ? "a barrier is probably missing between them; a fence does not wait for other waves"
                         : "workgroups are ordered only by an atomic flag, with a device-wide fence on each side";
    });
  }

  LaunchRaces& launch_;
  WaveOrder& order_;
  const Touch& touch_;
  const Side side_;
  uint64_t own_, groupStart_, behindFloor_, ownerMask_;

  // Neighbouring dwords mostly have the same record. These hold the last read and write that were dealt with.
  std::array<uint64_t, 2> examined_{};
  std::array<uint32_t, 2> reported_{~0U, ~0U};
  uint32_t searched_ = ~0U;
  bool isKnown_ = false;
  unsigned lane_ = std::bit_width(touch_.lanes) - 1; ///< Whose data was last looked at.
};

void WaveRaces::forEachChannel(const Touch& touch, auto visit) const {
  uint64_t previous = ~uint64_t{0};
  forEachLane(touch.lanes & ~touch.followers, [&](unsigned lane) {
    if (const uint64_t channel = channelOf(touch, lane); std::exchange(previous, channel) != channel)
      visit(channel);
  });
}

void WaveRaces::load(const Touch& touch) {
  uint64_t *const writes = touch.area->writes, *const reads = touch.area->reads;
  if (writes == nullptr)
    return;
  order_.update(touch.wave.arrivals);
  if (touch.detail.atomicity != Atomicity::Plain)
    observe(touch);
  else
    order_.noteAccess();
  Comparison comparison(*this, touch, false);
  const bool isWritten = std::atomic_ref(touch.area->isWritten).load(std::memory_order_relaxed);
  touch.forEachDword([&](uint64_t dword, unsigned bytes) {
    if (const uint64_t write = isWritten ? get(writes[dword]) : 0;
        !comparison.isBehind(write) && comparison.conflicts(write, bytes))
      comparison.examine(write, true, dword, bytes);
    // Of reads that nothing orders, the first stays. It races with the write of any other wave.
    if (const uint64_t read = get(reads[dword]); comparison.isBehind(read))
      put(reads[dword], comparison.recordOver(read, bytes));
  });
}

void WaveRaces::store(const Touch& touch) {
  uint64_t *const writes = touch.area->writes, *const reads = touch.area->reads;
  if (writes == nullptr)
    return;
  if (const std::atomic_ref isWritten(touch.area->isWritten); !isWritten.load(std::memory_order_relaxed))
    isWritten = true;
  const bool isAtomic = touch.detail.atomicity != Atomicity::Plain;
  order_.update(touch.wave.arrivals);
  if (!isAtomic) {
    order_.noteAccess();
  } else if (launch_.kernel.synchronises) {
    passOnPlainWrites(touch);
    forEachChannel(touch, [&](uint64_t channel) { order_.publish(channel); });
  }

  Comparison comparison(*this, touch, true);
  touch.forEachDword([&](uint64_t dword, unsigned bytes) {
    const uint64_t write = get(writes[dword]), read = get(reads[dword]);
    const bool concurrent = !comparison.isBehind(write);
    if (concurrent && comparison.conflicts(write, bytes)) [[unlikely]] {
      if (comparison.changesNothing(dword, bytes))
        return put(writes[dword], comparison.recordOver(write, bytes) | RecordFormat::repeated);
      comparison.examine(write & ~RecordFormat::repeated, true, dword, bytes);
    }
    if (!comparison.isBehind(read) && comparison.conflicts(read, bytes)) [[unlikely]] {
      comparison.examine(read, false, dword, bytes);
      put(reads[dword], 0);
    }
    // As with reads, the first of several atomics stays.
    if (!concurrent || !isAtomic || RecordFormat::atomicityOf(write) == Atomicity::Plain)
      put(writes[dword], comparison.recordOver(write, bytes));
  });
}

void WaveRaces::observe(const Touch& touch) {
  if (touch.area->writes == nullptr || !launch_.kernel.synchronises)
    return;
  order_.update(touch.wave.arrivals);
  passOnPlainWrites(touch);
  forEachChannel(touch, [&](uint64_t channel) { order_.observe(channel); });
}

uint64_t WaveRaces::channelOf(const Touch& touch, unsigned lane) const {
  const bool isShared = touch.area->space == Space::Global && launch_.kernel.synchronisesWorkgroups;
  return isShared ? touch.area->begin + touch.offsets[lane] : WaveOrder::withinWorkgroup;
}

/// A plain write that an atomic access meets may have set a flag, where the code cannot show that it was atomic.
void WaveRaces::passOnPlainWrites(const Touch& touch) {
  if (touch.detail.atomicity != Atomicity::Polling &&
      !(launch_.kernel.storesMayBeAtomic && touch.area->space == Space::Global))
    return;
  forEachLane(touch.lanes & ~touch.followers, [&](unsigned lane) {
    const uint64_t write = get(touch.area->writes[touch.offsets[lane] / 4]);
    if (write != 0 && RecordFormat::atomicityOf(write) == Atomicity::Plain)
      order_.publishFor(launch_.format.stampOf(write), channelOf(touch, lane));
  });
}

void WaveRaces::land(const Area& lds, uint32_t dword, uint16_t site, uint32_t barriers) {
  if (lds.writes != nullptr)
    lds.writes[dword] = launch_.format.pack(order_.update(barriers).now, {.site = site}) | RecordFormat::bytesMask;
}

} // namespace drywave::check
