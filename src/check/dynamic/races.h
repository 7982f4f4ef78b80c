// The `race` tool. Each dword has a record of its last write, and of one read since that no barrier has passed.
#pragma once

#include "check/dynamic/areas.h"
#include "check/dynamic/ordering.h"

#include <set>

namespace drywave::check {

/// An access in 64 bits; zero stands for none. From the top:
///
///     workgroup | time | wave | site | atomicity | repeated | bytes
///
/// So the records that are behind a barrier form one range of numbers. The fewer the workgroups, the longer the clock.
class RecordFormat {
public:
  static constexpr uint64_t bytesMask = 15;
  static constexpr uint64_t repeated = 16; ///< Unordered waves have written the same value.

  explicit RecordFormat(uint64_t workgroups);

  uint32_t lastTime() const { return (uint32_t{1} << timeBits_) - 1; }
  uint64_t pack(const Stamp& stamp, AccessDetail detail = {}) const;
  Stamp stampOf(uint64_t record) const;
  static Atomicity atomicityOf(uint64_t record) { return static_cast<Atomicity>(record >> atomicityShift & 3); }
  static uint32_t siteOf(uint64_t record) { return record >> siteShift & ((1U << AccessDetail::siteBits) - 1); }
  /// The bits that say whose a record is, and those that also say when.
  uint64_t ownerMask() const { return stampMask & ~(uint64_t{lastTime()} << timeShift); }
  static constexpr unsigned atomicityShift = 5, siteShift = 7, waveShift = siteShift + AccessDetail::siteBits,
                            timeShift = waveShift + 5;
  static constexpr uint64_t stampMask = ~uint64_t{0} << waveShift;

private:
  unsigned timeBits_;
};

/// What the waves of a launch share.
struct LaunchRaces {
  const Reporter& reporter;
  const KernelTraits& kernel;
  RecordFormat format;
  SynchronisationGraph graph;
  /// The pairs of sites that are known to race, for which no further search is made. Guarded by the graph's mutex.
  std::set<std::pair<uint32_t, uint32_t>> known;
};

class WaveRaces {
public:
  WaveRaces(LaunchRaces& launch, GroupOrder& group) : launch_(launch), order_(group) {}

  WaveOrder& order() { return order_; }

  void load(const Touch& touch);
  void store(const Touch& touch);
  /// After an atomic whose result is used.
  void observe(const Touch& touch);
  /// A write to this dword of LDS, which began earlier, lands only now.
  void land(const Area& lds, uint32_t dword, uint16_t site, uint32_t barriers);

private:
  class Comparison;

  /// The chain of the graph that a lane's atomic access belongs to.
  uint64_t channelOf(const Touch& touch, unsigned lane) const;
  void forEachChannel(const Touch& touch, auto visit) const;
  void passOnPlainWrites(const Touch& touch);

  LaunchRaces& launch_;
  WaveOrder order_;
};

} // namespace drywave::check
