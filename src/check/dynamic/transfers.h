// The part of the `wait` tool that needs addresses. A load that goes straight to LDS is not ordered with the wave's own
// ds_* instructions, so its bytes may be used only after a wait has covered it.
#pragma once

#include "check/dynamic/races.h"

namespace drywave::check {

/// For each dword of a workgroup's LDS, the transfer that is on its way there.
class LdsInFlight {
public:
  struct Transfer {
    uint32_t instruction = 0; ///< Zero for none.
    unsigned wave = 0;
  };

  explicit LdsInFlight(const Reporter& reporter) : reporter_(reporter) {}

  void clear() { dwords_.clear(); }
  void begin(const Area& lds, uint32_t dword, Transfer transfer);
  void end(uint32_t dword, unsigned wave);
  /// Reports an access by a ds_* or flat instruction that does not wait for a transfer.
  void check(const Touch& touch, bool write) const;

private:
  const Reporter& reporter_;
  std::vector<Transfer> dwords_; ///< Empty until the first transfer.
};

/// One wave's memory instructions, from the oldest transfer that no wait has covered.
class WaveTransfers {
public:
  WaveTransfers(LdsInFlight& inFlight, const Area& lds, WaveRaces& races)
      : inFlight_(inFlight), lds_(lds), races_(races) {}

  void startWave() { issued_.clear(); }
  void issue(ir::Counter counter, const Who& who, uint32_t barriers);
  /// The instruction that was issued last writes to LDS.
  void transfer(const Touch& touch);
  void wait(ir::WaitCount wait, const Who& who, uint32_t barriers);

private:
  struct Instruction {
    ir::Counter counter;
    uint32_t barriers = 0;
    uint16_t site = 0;
    std::vector<uint32_t> dwords;
  };

  LdsInFlight& inFlight_;
  const Area& lds_;
  WaveRaces& races_;
  std::vector<Instruction> issued_;
};

} // namespace drywave::check
