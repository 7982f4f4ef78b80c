#pragma once

#include "rewrite/base/rewriter.h"
#include "rewrite/instrument/instrument.h"
#include "rewrite/results/results.h"

namespace drywave::rewrite {

/// Writes the code of one kind of probe.
class Probe {
public:
  virtual ~Probe() = default;

  virtual bool suits(const Site& /*site*/) const { return true; }
  /// Once, with the groups that have sites, and before any patch is made. It completes the description.
  virtual void prepare(Rewriter& /*rewriter*/, std::span<Group* const> /*groups*/, ProbeDescription& /*description*/) {}
  virtual void emit(Patch& patch, uint32_t site) const = 0;
};

/// Null if there is none of that name.
std::unique_ptr<Probe> makeBuiltInProbe(const InstrumentOptions& options);
std::unique_ptr<Probe> makeCallingProbe(const InstrumentOptions& options);

/// Whether the instruction reads or writes memory, LDS included.
bool accessesMemory(const isa::Step& step);
/// Whether `emitLaneAddress` knows its address.
bool hasLaneAddress(const Site& site);
/// Leaves in two VGPRs the address that each active lane is about to use, or zero if it is not known.
void emitLaneAddress(Patch& patch, isa::Registers address);

} // namespace drywave::rewrite
