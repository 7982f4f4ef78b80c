#pragma once

#include "device/kernel_code.h"

namespace drywave::device {

/// A launch, worked out as far as all its waves agree. Nothing in it changes while they run.
struct Dispatch {
  /// Workgroups differ in shape only at the grid's far edges.
  struct Shape {
    Dim3 block;
    unsigned waves = 0; ///< Zero, and the entry null, when no workgroup has this shape.
    TieredRegion* entry = nullptr;
  };

  /// Fills `kernarg`.
  Dispatch(const Launch& launch, DeviceBuffer& kernarg, uint64_t id);
  /// Lifts the kernel if need be, and finds each shape's entry.
  void prepareForCpu(Statistics& statistics);

  const Shape& shapeAt(Dim3 id) const {
    return shapes[(id.x == wholeBlocks.x ? 1 : 0) | (id.y == wholeBlocks.y ? 2 : 0) | (id.z == wholeBlocks.z ? 4 : 0)];
  }

  /// The workgroups that run are numbered from zero, along x first.
  uint64_t workgroupCount() const { return launch.sample.empty() ? grid.volume() : launch.sample.size(); }
  Dim3 idOf(uint64_t index) const;
  /// Makes the id of the workgroup before `index` that of `index`.
  void advance(Dim3& id, uint64_t index) const {
    if (!launch.sample.empty() || seed) [[unlikely]] {
      id = idOf(index);
      return;
    }
    if (++id.x != grid.x)
      return;
    id.x = 0;
    if (++id.y != grid.y)
      return;
    id.y = 0;
    ++id.z;
  }

  uint64_t input(ir::Input which) const { return inputs[static_cast<unsigned>(which)]; }
  unsigned waveSize() const { return code.machine().descriptor.waveSize; }
  uint64_t waveScratchBytes() const { return input(ir::Input::ScratchBytes) * waveSize(); }
  /// About how much host memory a paused workgroup holds.
  uint64_t bytesPerWorkgroup() const;

  // With a seed: a random number, and a random order of the numbers below `count`, for each salt.
  uint64_t dice(uint64_t salt) const;
  uint64_t shuffled(uint64_t number, uint64_t count, uint64_t salt) const;

  static Dim3 positionIn(Dim3 size, uint64_t index);

  const Launch& launch;
  KernelCode& code;
  Dim3 grid, wholeBlocks;
  std::optional<uint64_t> seed; ///< Of the schedule.
  std::array<Shape, 8> shapes;  ///< By the axes along which they are partial.
  std::array<uint64_t, ir::inputCount> inputs{};
  size_t registerBytes = 0; ///< For one wave. Zero unless waves go from region to region.
  bool exactBounds = false;
  std::unique_ptr<LaunchObserver> observer;
};

/// A wave's registers are its scalar file and an observer's, then its vector file from this offset on.
inline constexpr size_t vectorFileOffset = (2 * ir::Register::ScalarCount * sizeof(uint64_t) + 63) / 64 * 64;

} // namespace drywave::device
