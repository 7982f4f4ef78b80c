// What instrumented code tells the observer of its wave.
#pragma once

#include "check/tools.h"
#include "ir/attributes.h"

#include <vector>

namespace drywave::check {

enum class ProbeKind : uint16_t {
  // With AccessProbeOperands and an AccessDetail. Their results say which bits of what is read are undefined.
  Load,     ///< Follows the load.
  Store,    ///< Precedes the store.
  Atomic,   ///< Precedes the atomic.
  Returned, ///< Follows an atomic whose result is used.

  // In the lanes of the mask.
  UndefinedAddress, ///< The detail is the access's ir::Space.
  UndefinedExec,
  UndefinedBranch,

  Release, ///< The wave's earlier stores have reached the whole device.
  Acquire, ///< Its later loads will miss the caches of its compute unit.

  Issue, ///< An instruction now counts on the ir::Counter that the detail names.
  Wait,  ///< Has a constant ir::WaitCount after its mask.
};

/// A store's data is a B32 for each dword, then as many shadows. An atomic's is a B1: whether its operand is undefined.
enum AccessProbeOperand : uint8_t { ProbeMask, ProbeAccess, ProbeAddress, ProbeRoom, ProbeData };

/// What the machine code says about whether an access was atomic in the source.
enum class Atomicity : uint8_t {
  Plain,
  Coherent, ///< It passes the caches, as atomic and volatile loads and stores do.
  Modify,   ///< A read-modify-write.
  Polling,  ///< It is repeated until memory changes, or it is a compare-and-swap.
};

struct AccessDetail {
  static constexpr unsigned siteBits = 14;

  uint16_t site = 0; ///< In its kernel's `sites`.
  Atomicity atomicity = Atomicity::Plain;
  uint8_t computed : 7 = 0; ///< The dwords of a store that come from arithmetic, and so are no copied padding.
  bool setsBitFields : 1 = false;
};

/// What the regions of one kernel share. The first of them decides how it may synchronise.
struct KernelTraits {
  ToolSet tools;
  /// An atomic store is a plain one on this target, so no plain store is known not to be atomic.
  bool storesMayBeAtomic = false;
  /// Stores reach other compute units only through a write-back, and not as soon as they are complete.
  bool needsWriteBack = false;

  bool synchronises = false; ///< Through memory.
  bool synchronisesWorkgroups = false;
  bool transfersToLds = false;
  /// The addresses of its accesses. It never moves. The first entry, zero, serves all for which there is no room.
  std::vector<uint32_t> sites;
};

} // namespace drywave::check
