// What the host and a generated kernel agree on.
//
// A kernel keeps working with the guest's addresses. Each access finds the *window* of its allocation, which both
// checks it and says where the bytes lie on the GPU. Searching for that every time would be slow, so the generator
// guesses which argument a pointer comes from, and the host looks those windows up for each launch.
#pragma once

#include "ir/region.h"
#include "support/bytes.h"

#include <array>
#include <bitset>

namespace drywave::engine::cuda {

inline constexpr unsigned warpSize = 32;

/// The kernel sees its queue, packet and arguments at this address, which no host has. As it is a constant, most reads
/// of them become reads of the parameters.
inline constexpr uint64_t argumentBlockAddress = 0x8000'0000'0000;
/// The words at the start of that block, which are in the parameters.
inline constexpr unsigned argumentWords = 300;

/// What a kernel is compiled for, besides its region.
struct Settings {
  std::bitset<argumentWords> pointers; ///< The words that probably are pointers.
  uint32_t sm = 0;
  uint32_t waves = 0, ldsBytes = 0, scratchBytes = 0;
  uint32_t approximates = 1; ///< Whether it uses the card's own reciprocals, roots and powers.
  uint32_t checksBounds = 1;
};

/// That `bytes` in a row lie in the allocation to which a word of the arguments points.
struct Guess {
  static constexpr uint32_t image = ~0U; ///< For `word`: the module's image instead.

  uint32_t word = 0, bytes = 0, writes = 0;

  bool operator==(const Guess&) const = default;
};

/// The guess holds for an address that, once shifted to the GPU's, is in [begin, end).
struct Answer {
  uint64_t shift = 0, begin = 0, end = 0;
};

struct Parameters {
  uint64_t control = 0, image = 0, dispatchId = 0;
  std::array<uint64_t, 3> firstWorkgroup{};
  std::array<uint64_t, argumentWords> arguments{};
  std::array<Answer, 64> answers;
};
static_assert(sizeof(Parameters) <= 4096);

/// An allocation. They are sorted by `begin`.
struct Window {
  uint64_t begin = 0, readEnd = 0, writeBegin = 0, writeEnd = 0;
  uint64_t shift = 0; ///< From the guest's addresses to the GPU's.
};

/// Where and why a thread gave up.
struct Site {
  enum class Reason : uint8_t { Outside, Misaligned, Stopped, Halted };

  ir::Value node = 0;
  Reason reason = Reason::Outside;
  ir::Space space = ir::Space::Global;
  uint8_t lane = 0; ///< Of the thread.
  uint8_t padding = 0;
};

/// In GPU memory. The first thread to give up fills it in.
struct Control {
  uint32_t halting = 0; ///< Set by that thread or by the host. Loops look at it now and then.
  uint32_t claimed = 0;
  uint64_t windows = 0, windowCount = 0;
  Site site;
  uint64_t address = 0;
  std::array<uint32_t, 3> block{};
  uint32_t thread = 0;
};

struct GeneratedKernel {
  std::vector<Guess> guesses;
  std::string ptx; ///< With one entry, `kernel`, which takes the Parameters.

  Bytes serialise() const;
  static GeneratedKernel deserialise(ByteView bytes);
};

/// Where the inputs of a lifted program lie in the block of arguments.
struct ArgumentOffsets {
  uint64_t queue = 0, packet = 0, arguments = 0;
};

/// Optimises what lift::liftProgram made. What the engine cannot run is thrown as unsupported.
ir::Region prepareKernel(ir::Region program, ArgumentOffsets offsets, const Settings& settings);

/// Runs LLVM, so it belongs in the code generator's process.
GeneratedKernel generateKernel(const ir::Region& prepared, const Settings& settings);

} // namespace drywave::engine::cuda
