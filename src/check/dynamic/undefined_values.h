// The `init` tool, for one wave. Instrumented code carries shadows through registers; this carries them through memory.
#pragma once

#include "check/dynamic/areas.h"

namespace drywave::check {

class UndefinedValues {
public:
  explicit UndefinedValues(const Reporter& reporter) : reporter_(reporter) {}

  void startWave() { lanesWithOrigin_ = 0; }

  /// Sets the probe's results, which were zero.
  void load(const Touch& touch);
  void store(const Touch& touch);
  void modify(const Touch& touch);

  /// For the probes that tell of undefined addresses and branches.
  void use(const engine::Wave& wave, const ir::Node& probe, uint64_t lanes, const Who& who);

private:
  /// The last undefined bytes that a lane read. They are most likely those that it goes on to use.
  struct Origin {
    Location location;
    uint32_t instruction = 0;
    bool amidData = false; ///< There are defined bytes close by, so this may be a struct's padding.
  };

  void loadUndefined(const Touch& touch, unsigned lane, unsigned dword, unsigned undefined);
  bool isPadding(const Touch& touch, unsigned lane) const;
  /// `use` ends the sentence "an uninitialised value ...".
  void report(std::string_view kind, std::string_view use, uint32_t instruction, const Who& who,
              bool possible = false) const;

  const Reporter& reporter_;
  uint64_t lanesWithOrigin_ = 0;
  unsigned latestLane_ = 0;
  uint32_t strayInstruction_ = 0; ///< The latest that may have had undefined addresses, in these lanes.
  uint64_t strayLanes_ = 0;
  std::array<Origin, 64> origins_;
};

} // namespace drywave::check
