// What the dispatcher does before a kernel's first instruction, as IR. The optimiser then knows where every id comes
// from, and a register that the kernel never reads costs nothing.

#include "lift/prologue.h"

namespace drywave::lift {
namespace {

using ir::Input, ir::Op, ir::Register, ir::Type;
using target::Feature, target::Generation;

/// Exact for numbers and divisors up to 1024.
U32 divided(U32 number, uint32_t divisor) {
  return std::has_single_bit(divisor) ? number >> std::countr_zero(divisor)
                                      : (number * (((1 << 20) + divisor - 1) / divisor)) >> 20;
}

U32 remainder(U32 number, uint32_t divisor) {
  return std::has_single_bit(divisor) ? number & (divisor - 1) : number - divided(number, divisor) * divisor;
}

/// A thread's position, `first + offset`: `first` is uniform and a multiple of `span`, and `offset` is below `span`.
/// Keeping the two apart keeps the regularity of thread ids in sight.
struct Position {
  U32 first, offset;
  uint32_t span = 0; ///< Zero when nothing is known.

  /// Returns the position along a dimension of `size`, and moves on to the next dimension.
  U32 take(uint32_t size) {
    const U32 zero = ir::constant<U32>(*first.builder, 0);
    if (span != 0 && size % span == 0) {
      const U32 along = remainder(first, size) + offset;
      *this = {divided(first, size), zero, 1};
      return along;
    }
    if (span != 0 && span % size == 0) {
      const U32 along = remainder(offset, size);
      *this = {divided(first, size), divided(offset, size), span / size};
      return along;
    }
    const U32 whole = first + offset;
    *this = {zero, divided(whole, size), 0};
    return remainder(whole, size);
  }
};

class Prologue {
public:
  Prologue(ir::Builder& builder, const Machine& machine, std::optional<Dim3> block)
      : builder_(builder), target_(*machine.target), kernel_(machine.descriptor), block_(block),
        threads_(block ? static_cast<uint32_t>(block->volume()) : maxThreads),
        waves_((threads_ + kernel_.waveSize - 1) / kernel_.waveSize),
        wave_(low(input(Input::WaveIndex)) & (std::bit_ceil(waves_) - 1)) {}

  void emit() {
    userSgprs();
    systemSgprs();
    workitemIds();
    set({.number = Register::Exec}, launchedLanes());
  }

private:
  static constexpr uint32_t maxThreads = 1024;

  U64 input(Input which) { return ir::input(builder_, which); }
  U32 constant(uint32_t number) { return ir::constant<U32>(builder_, number); }
  void set(Register place, ir::Handle value) {
    builder_.add(Op::SetRegister, Type::None, {value.value}, immediateOf(place));
  }
  void push(U32 value) { set({.number = nextSgpr_++}, value); }
  void push(U64 value) { push(low(value)), push(high(value)); }

  Mask launchedLanes() {
    if (!block_)
      return Mask::fromBits(input(Input::LaunchedLanes));
    if (threads_ % kernel_.waveSize == 0)
      return Mask::all(builder_);
    const U32 threadsLeft = min(threads_ - wave_ * kernel_.waveSize, kernel_.waveSize);
    return Mask::fromBits(ir::constant<U64>(builder_, -1) >> (64 - threadsLeft));
  }

  void userSgprs() {
    if (kernel_.privateSegmentBuffer)
      scratchDescriptor();
    for (auto [wanted, which] : {std::pair{kernel_.dispatchPtr, Input::PacketAddress},
                                 {kernel_.queuePtr, Input::QueueAddress},
                                 {kernel_.kernargPtr, Input::KernargAddress},
                                 {kernel_.dispatchId, Input::DispatchId},
                                 {kernel_.flatScratchInit, Input::ScratchAddress}})
      if (wanted)
        push(input(which));
    if (kernel_.privateSegmentSize)
      push(low(input(Input::ScratchBytes)));
    for (unsigned i = 0; i < kernel_.preloadDwords; ++i)
      push(loadKernarg(4 * (kernel_.preloadOffsetDwords + i)));
  }

  U32 loadKernarg(unsigned offset) {
    const ir::Value zero = builder_.constant(Type::B64, 0), address = (input(Input::KernargAddress) + offset).value;
    const ir::Value load =
        builder_.add(Op::Load, Type::None, {Mask::all(builder_).value, zero, address, zero, constant(~0U).value},
                     immediateOf(ir::Access{.counter = ir::Counter::Scalar}));
    return ir::make<U32>(&builder_, Op::Part, {load});
  }

  /// A swizzled buffer that adds the lane's number, with dword elements and an index stride of one wave.
  void scratchDescriptor() {
    constexpr uint32_t swizzle = 1U << 31, addLane = 1 << 23, identityChannels = 0xfac;
    constexpr uint32_t gfx10Fields = 20 << 12 | 1 << 24 | 2 << 28; // 32-bit format, resource level, no bounds check.
    const U64 base = input(Input::ScratchAddress);
    push(low(base));
    push((high(base) & 0xffff) | swizzle);
    push(constant(~0U));
    push(constant(identityChannels | (kernel_.waveSize == 64 ? 3 : 2) << 21 | addLane |
                  (target_.generation == Generation::Gfx9 ? 0 : gfx10Fields)));
  }

  void systemSgprs() {
    const U32 x = low(input(Input::WorkgroupX)), y = low(input(Input::WorkgroupY)), z = low(input(Input::WorkgroupZ));
    nextSgpr_ = static_cast<uint16_t>(kernel_.userSgprs);
    for (auto [wanted, id] : {std::pair{kernel_.workgroupIdX, x}, {kernel_.workgroupIdY, y}, {kernel_.workgroupIdZ, z}})
      if (wanted)
        push(id);
    if (kernel_.workgroupInfo)
      push(select<U32>(wave_ == 0, 1U << 31, 0) | wave_ << 20 |
           (block_ ? constant(waves_) : low(input(Input::WaveCount))));
    if (!target_.has(Feature::ArchitectedFlatScratch))
      push(constant(0)); // The scratch wave offset. Each wave has its own base.

    if (target_.has(Feature::ArchitectedWorkgroupIds)) {
      set({.number = Register::Ttmp0 + 7}, (y & 0xffff) | z << 16);
      set({.number = Register::Ttmp0 + 8}, wave_ << 25);
      set({.number = Register::Ttmp0 + 9}, x);
    }
  }

  void workitemIds() {
    Position position{wave_ * kernel_.waveSize, ir::laneId(builder_), kernel_.waveSize};
    const auto idAlong = [&](unsigned dimension) {
      if (!block_)
        return low(input(std::array{Input::WorkitemX, Input::WorkitemY, Input::WorkitemZ}[dimension]));
      const uint32_t size = std::array{block_->x, block_->y, block_->z}[dimension];
      return size == 1 ? constant(0) : position.take(size);
    };
    U32 packed = constant(0);
    for (uint16_t dimension = 0; dimension < std::min(kernel_.workitemIdDimensions, 3U); ++dimension) {
      const U32 id = idAlong(dimension) & 0x3ff;
      packed = packed | id << 10 * dimension;
      if (target_.has(Feature::PackedWorkitemIds))
        set({Register::File::Vector, 0}, packed);
      else if (dimension < kernel_.vgprs)
        set({Register::File::Vector, dimension}, id);
    }
  }

  ir::Builder& builder_;
  const target::Target& target_;
  const object::KernelDescriptor& kernel_;
  std::optional<Dim3> block_;
  uint32_t threads_, waves_; ///< The most that there can be, without a block.
  U32 wave_;
  uint16_t nextSgpr_ = 0;
};

} // namespace

State emitPrologue(ir::Builder& builder, const Machine& machine, std::optional<Dim3> block) {
  builder.region().startsZeroed = true;
  Prologue(builder, machine, block).emit();
  const object::KernelDescriptor& kernel = machine.descriptor;
  return {.mode = kernel.floatMode | uint32_t{kernel.dx10Clamp} << 8 | uint32_t{kernel.ieeeMode} << 9 |
                  uint32_t{kernel.fp16Overflow} << 23};
}

uint64_t entryOf(const Machine& machine) {
  // On CDNA, a kernel that preloads arguments starts with 256 bytes of code for firmware that cannot.
  const bool skipsFallback = machine.descriptor.preloadDwords != 0 && machine.target->generation == Generation::Gfx9;
  return machine.descriptor.entry + (skipsFallback ? 256 : 0);
}

} // namespace drywave::lift
