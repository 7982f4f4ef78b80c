// Memory instructions finish in the background. Each adds one to a counter when it starts and takes it off when it is
// done, and a wait holds the wave until a counter has fallen to a number. Where instructions finish in order, waiting
// for N thus covers all but the last N of them. Where they do not, only waiting for zero covers any.
#pragma once

#include "isa/effects.h"
#include "support/small_vector.h"

namespace drywave::isa {

/// As gfx12 has them. Before that, Lds and Scalar are one (lgkmcnt), all vector loads count as Load (vmcnt), and on
/// GFX9 so do stores.
enum class Counter : uint8_t { Load, Store, Lds, Scalar, Sample, Async, Tensor, Bvh };

constexpr uint32_t bitOf(Counter counter) { return 1U << static_cast<unsigned>(counter); }

/// How a counter tracks an instruction.
struct Tracking {
  Counter counter = Counter::Load;
  bool inOrder = true; ///< With the others of its counter that are.
};

/// A flat instruction has two, since each lane may reach LDS or other memory.
SmallVector<Tracking, 2> trackingOf(const Instruction& instruction, Traits traits, const target::Target& target);

/// Whether the later of two loads into one register is sure to write it after what `counter` tracks of the earlier.
bool writeInOrder(const Instruction& earlier, Counter counter, const Instruction& later, const target::Target& target);

/// Holds the wave until at most `outstanding` instructions are in flight, summed over the counters whose bits are set.
struct Wait {
  uint32_t counters = 0;
  uint32_t outstanding = 0;
};

/// Without those that wait for nothing.
SmallVector<Wait, 2> waitsOf(const Instruction& instruction, const target::Target& target);

/// The most that the counter holds. A wave stalls before it would pass that.
unsigned capacityOf(Counter counter, const target::Target& target);

/// The instruction that waits for just this, as in "s_waitcnt vmcnt(2)".
std::string waitInstruction(Counter counter, unsigned outstanding, const target::Target& target);

} // namespace drywave::isa
