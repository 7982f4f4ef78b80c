// What nodes carry besides their operands. Those that travel in a node's immediate fill its eight bytes exactly.
#pragma once

#include "ir/op.h"

#include <bit>
#include <cstdint>

namespace drywave::ir {

/// A half lives in the low bits of a B32. Operations ignore the high bits, and clear them in their result.
enum class Format : uint8_t { F16, F32, F64 };

/// Numbered as in the MODE register.
enum class Rounding : uint8_t { NearestEven, Up, Down, Zero };

struct FloatMode {
  Format format = Format::F32;
  Rounding rounding = Rounding::NearestEven;
  bool flushInputs = false;
  bool flushResult = false;

  bool operator==(const FloatMode&) const = default;
};

constexpr Type typeOf(Format format) { return format == Format::F64 ? Type::B64 : Type::B32; }

/// A place in a wave's architectural state.
struct Register {
  enum class File : uint16_t { Scalar, Vector };
  /// The scalar file holds the SGPRs, then these. Scc is a B1, Exec is a mask, State is a B64, and the rest are B32.
  enum Name : uint16_t {
    VccLow = 106,
    VccHigh,
    Ttmp0,
    M0 = Ttmp0 + 16,
    FlatScratchLow,
    FlatScratchHigh,
    XnackMaskLow,
    XnackMaskHigh,
    Progress, ///< How often the current instruction has repeated itself.
    Scc,
    Exec,
    State, ///< What the lifter must know before it can read an instruction, such as MODE.
    ScalarCount
  };

  File file = File::Scalar;
  uint16_t number = 0;
  /// With an index operand: how many registers from `number` on may be reached. Past them, reads give the file's
  /// first register and writes vanish.
  uint32_t reach = 0;
};

enum class Space : uint8_t {
  Global,
  Lds,     ///< 32-bit addresses. Out of range, reads give zero and writes vanish.
  Scratch, ///< 32-bit addresses in each lane's own bytes.
  Flat,    ///< LDS or scratch when the address lies in their aperture, else global.
};

/// Apertures are 4 GiB at addresses that are not canonical on the host, so no allocation can fall in one.
inline constexpr uint64_t ldsAperture = 0x1000'0000'0000'0000, scratchAperture = 0x2000'0000'0000'0000;

/// How far an access is coherent.
enum class Scope : uint8_t { Wave, Workgroup, Device, System };

/// The counter that tracks an access until it completes. Older targets wait for several of these at once.
enum class Counter : uint8_t { Load, Store, Lds, Scalar, Sample, Async, Tensor };
constexpr uint32_t bitOf(Counter counter) { return 1U << static_cast<unsigned>(counter); }

/// Defined in ir/atomic.h.
enum class AtomicOp : uint8_t;

/// The operands with which every access starts. Each lane of the mask reaches
///
///     base + (extend(index + bias) << shift)
///
/// where `base` and `bias` are uniform, and `index + bias` wraps at its own width. Lifters put the whole address in
/// `index`, and a pass for the CPU takes it apart. A dword (or smaller whole) that ends more than `room` bytes past the
/// address reads as zero and is not written. What a load gives outside its mask is unspecified.
enum AccessOperand : uint8_t { AccessMask, AccessBase, AccessIndex, AccessBias, AccessRoom, AccessData };

struct Access {
  Space space = Space::Global;
  uint8_t bytes = 4; ///< 1 or 2, which load zero-extended, or a multiple of 4 up to 64.
  Counter counter = Counter::Load;
  Scope scope = Scope::Wave;
  AtomicOp atomic{};
  uint8_t shift = 0;
  bool signedIndex = false;
  bool nonTemporal = false;

  unsigned dwords() const { return (bytes + 3U) / 4; }
};

/// Waits until at most `outstanding` accesses are in flight, summed over the counters whose bits are set.
struct WaitCount {
  uint32_t counters = 0;
  uint32_t outstanding = 0;
};

/// What an instruction does to the caches that lie within `scope`.
struct Fence {
  bool writesBack = false, invalidates = false;
  Scope scope = Scope::Device;
  bool kept = false; ///< By the optimiser, for a GPU.
  uint8_t padding[4]{};
};

/// An observer looks only at the lanes of a probe's mask. One that has no results and an empty mask may be left out.
struct Probe {
  uint16_t results = 0; ///< B32s, which vary if an operand does.
  uint16_t kind = 0;    ///< This and the next mean what the observer likes.
  uint32_t detail = 0;
};

template <typename Attribute>
constexpr uint64_t immediateOf(Attribute attribute) {
  return std::bit_cast<uint64_t>(attribute);
}

} // namespace drywave::ir
