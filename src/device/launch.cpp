#include "device/launch.h"

#include "device/device.h"
#include "support/bits.h"

#include <algorithm>

namespace drywave::device {
namespace {

using enum InvalidLaunch::Reason;

constexpr uint64_t maxWorkgroups = uint64_t{1} << 56;
constexpr uint64_t maxArgumentBytes = 4096;
constexpr uint64_t maxDeclaredArgumentBytes = 1 << 20;

std::string sizeOf(Dim3 size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

class Validator {
public:
  Validator(const Launch& launch, const target::Target& target)
      : launch_(launch), kernel_(*launch.kernel), descriptor_(kernel_.descriptor), target_(target) {}

  void checkAll() const {
    if (!target_.hasWaveSize(descriptor_.waveSize))
      refuse(WaveSize, "it has waves of {} lanes, which {} lacks", descriptor_.waveSize, target_.name);
    checkBlock();
    checkRegisters();
    checkGrid();
    checkMemory();
  }

private:
  void checkBlock() const {
    const Dim3 block = launch_.block;
    if (std::max({block.x, block.y, block.z}) > maxBlockThreads || block.volume() > maxBlockThreads ||
        block.volume() == 0)
      refuse(Block, "a block must have 1 to {} threads, not {}", maxBlockThreads, sizeOf(block));
    if (block.volume() > kernel_.maxBlockThreads)
      refuse(LaunchBounds, "it was compiled for blocks of at most {} threads, not {}", kernel_.maxBlockThreads,
             sizeOf(block));
    if (kernel_.requiredBlock && block != *kernel_.requiredBlock)
      refuse(LaunchBounds, "it requires blocks of {}, not {}", sizeOf(*kernel_.requiredBlock), sizeOf(block));
  }

  /// All waves of a workgroup must be resident at once.
  void checkRegisters() const {
    const target::Resources& resources = target_.resources;
    const uint64_t vgprs =
        descriptor_.vgprs + (target_.has(target::Feature::UnifiedVgprFile) ? descriptor_.accVgprs : 0);
    const uint64_t available = resources.vgprsPerSimd * target_.defaultWaveSize() / descriptor_.waveSize;
    const uint64_t waves = divideUp(launch_.block.volume(), descriptor_.waveSize);
    if (divideUp(waves, resources.simdsPerBlock) * vgprs > available)
      refuse(LaunchBounds, "{} waves of {} VGPRs each do not fit in the registers of {}", waves, vgprs, target_.name);
  }

  void checkGrid() const {
    const Dim3 grid = launch_.workgroups(), block = launch_.block;
    if (std::min({grid.x, grid.y, grid.z}) == 0)
      refuse(Grid, "the grid {} is empty", sizeOf(launch_.grid));
    const uint64_t widest =
        std::max({uint64_t{grid.x} * block.x, uint64_t{grid.y} * block.y, uint64_t{grid.z} * block.z});
    if (grid.x > maxGrid.x || (!launch_.gridInWorkItems && widest > UINT32_MAX) ||
        uint64_t{grid.x} * grid.y > maxWorkgroups / grid.z)
      refuse(Grid, "a grid of {} blocks of {} threads is too large", sizeOf(grid), sizeOf(block));
    if (!launch_.sample.empty() && launch_.cooperative)
      refuse(Grid, "the blocks of a cooperative launch wait for one another, so they cannot be sampled");
    if (std::ranges::any_of(launch_.sample, [&](uint64_t number) { return number >= grid.volume(); }))
      refuse(Grid, "the sample names a block outside the grid {}", sizeOf(grid));
  }

  void checkMemory() const {
    if (uint64_t{descriptor_.ldsBytes} + launch_.dynamicLdsBytes > target_.maxLdsBytes)
      refuse(Lds, "it needs {} static and {} dynamic bytes of LDS, but {} has {}", descriptor_.ldsBytes,
             launch_.dynamicLdsBytes, target_.name, target_.maxLdsBytes);
    if (launch_.scratchBytes() > maxScratchBytes)
      refuse(Scratch, "it needs {} bytes of scratch for each thread, but the limit is {}", launch_.scratchBytes(),
             maxScratchBytes);
    if (const uint32_t bytes = std::max(kernel_.kernargBytes, descriptor_.kernargBytes);
        bytes > maxDeclaredArgumentBytes)
      refuse(Arguments, "it claims to have {} bytes of arguments", bytes);
    // Callers of hand-written kernels often pad their arguments beyond what the kernel declares.
    if (launch_.arguments.size() > std::max<uint64_t>(kernel_.kernargBytes, maxArgumentBytes))
      refuse(Arguments, "it takes {} bytes of arguments, not {}", kernel_.kernargBytes, launch_.arguments.size());
  }

  template <typename... Args>
  [[noreturn]] void refuse(InvalidLaunch::Reason reason, fmt::format_string<Args...> format, Args&&... args) const {
    throw InvalidLaunch(reason, fmt::format("cannot launch {}: {}", object::demangle(kernel_.name),
                                            fmt::format(format, std::forward<Args>(args)...)));
  }

  const Launch& launch_;
  const object::Kernel& kernel_;
  const object::KernelDescriptor& descriptor_;
  const target::Target& target_;
};

} // namespace

void Device::validate(const Launch& launch) const {
  if (!launch.module || launch.kernel == nullptr || &launch.module->device() != this)
    throw InvalidLaunch(Arguments, "a launch needs a kernel that is loaded on its device");
  Validator(launch, *target().target).checkAll();
}

void Launch::setArgument(uint64_t offset, ByteView value) {
  if (offset + value.size() > std::max<uint64_t>(kernel->kernargBytes, maxArgumentBytes))
    throw InvalidLaunch(Arguments, fmt::format("the argument at offset {} lies past the kernel's last", offset));
  arguments.resize(std::max(arguments.size(), offset + value.size()));
  std::ranges::copy(value, arguments.data() + offset);
}

Dim3 Launch::workgroups() const {
  if (!gridInWorkItems)
    return grid;
  const auto count = [](uint32_t items, uint32_t size) { return static_cast<uint32_t>(divideUp(items, size)); };
  return {count(grid.x, block.x), count(grid.y, block.y), count(grid.z, block.z)};
}

Dim3 Launch::workItems() const {
  return gridInWorkItems ? grid : Dim3{grid.x * block.x, grid.y * block.y, grid.z * block.z};
}

uint64_t Launch::scratchBytes() const {
  const object::KernelDescriptor& descriptor = kernel->descriptor;
  return roundUp(uint64_t{descriptor.scratchBytes} + (descriptor.dynamicStack ? stackBytes : 0), 16);
}

Statistics& Statistics::operator+=(const Statistics& other) {
  launches += other.launches;
  workgroups += other.workgroups;
  waves += other.waves;
  interpretedRuns += other.interpretedRuns;
  compiledRuns += other.compiledRuns;
  regionsLifted += other.regionsLifted;
  regionsCompiled += other.regionsCompiled;
  regionsFromCache += other.regionsFromCache;
  seconds += other.seconds;
  cudaLaunches += other.cudaLaunches;
  return *this;
}

} // namespace drywave::device
