// A wave between two runs: one plain struct that the interpreter and generated code share.
#pragma once

#include "ir/attributes.h"
#include "support/error.h"

#include <array>
#include <cstdint>

namespace drywave::engine {

/// Why a run of a wave came to an end.
enum class Status : uint32_t {
  Ended,
  Waiting,   ///< For the barrier. Run it again once every wave that has not ended has as many `arrivals`.
  Slept,     ///< It asked for others to run, so it is probably polling.
  Preempted, ///< Its budget ran out.
  Exited,    ///< It goes on at `target`, in the region for that address and its State register.
  Stopped,   ///< See `stop`.
};

/// Addresses [begin, end) that a kernel may reach.
struct Window {
  uint64_t begin = 0, end = 0;

  bool holds(uint64_t address, uint64_t bytes) const {
    return address >= begin && address < end && end - address >= bytes;
  }
};

/// What a running wave needs from the device. Each host thread has its own.
class Host {
public:
  virtual ~Host() = default;
  /// The readable or writable memory around `address`; empty when there is none.
  virtual Window findWindow(uint64_t address, bool write) = 0;
  /// A wave has sent this message, as hostcalls do to ring their doorbell.
  virtual void receive(uint32_t message, uint32_t payload) = 0;
};

/// The window that each access used last. Clear it when memory may have been freed.
struct WindowCache {
  static constexpr unsigned size = 128;
  std::array<Window, size> reads, writes;
};

struct Stop {
  const Error* error = nullptr; ///< Set when the code refused to go on; null after a bad access.
  ir::Space space = ir::Space::Global;
  bool write = false;
  bool misaligned = false; ///< An atomic's address is no multiple of its size.
  uint32_t lane = 0, bytes = 0;
  uint64_t address = 0;
};

struct Call;
struct Wave;

/// Watches one wave. Like a service, it must not throw.
class Observer {
public:
  enum class Verdict : uint8_t {
    AsUsual,
    Skip,  ///< A read gives zero, and a write vanishes.
    Allow, ///< The global memory is there after all.
  };

  virtual ~Observer() = default;
  virtual void probe(const Wave& wave, const Call& call) noexcept = 0;
  /// Decides about a lane whose access is out of bounds, `offset` bytes from its start.
  virtual Verdict judge(const Wave& wave, const Call& call, const Stop& access, unsigned offset) noexcept = 0;
};

/// What the waves of a workgroup share.
struct Workgroup {
  uint32_t arrivals = 0; ///< The most that any of its waves has.
};

struct Wave {
  // Set before the first run.
  std::array<uint64_t, ir::inputCount> inputs{};
  uint8_t* lds = nullptr;
  Workgroup* workgroup = nullptr;
  Observer* observer = nullptr; ///< Null in an ordinary run, whose code has no probes.
  uint32_t arrivals = 0;        ///< How often it has signalled the barrier.

  // Set on entering a region.
  uint8_t* frame = nullptr; ///< Plan::frameBytes, aligned to 64. Its contents need no initialising.
  uint32_t resume = 0;      ///< The block at which the next run starts; 0 enters the region.

  // Set before each run.
  Host* host = nullptr;
  WindowCache* windows = nullptr;
  int32_t budget = 0; ///< Loops spend it, by about one for each operation in them.

  // Set by a run.
  uint32_t address = 0; ///< Of the instruction at which it paused or stopped, in the image.
  uint64_t target = 0;  ///< Absolute.
  Stop stop;

  // Registers hold values only from one region to the next. A wave whose first region has Plan::usesRegisters
  // starts with all of them zero; any other wave never touches them.
  uint32_t* vectors = nullptr; ///< Lane l of register r is at r * waveSize + l. Aligned to 64.
  uint64_t* scalars = nullptr; ///< ir::Register::ScalarCount of them.

  uint64_t& input(ir::Input which) { return inputs[static_cast<unsigned>(which)]; }
  uint64_t input(ir::Input which) const { return inputs[static_cast<unsigned>(which)]; }
};

} // namespace drywave::engine
