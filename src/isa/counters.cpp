#include "isa/counters.h"

#include "isa/spelling.h"

#include <fmt/core.h>

namespace drywave::isa {
namespace {

using target::Generation;

constexpr uint32_t vectorReads = bitOf(Counter::Load) | bitOf(Counter::Sample);
constexpr uint32_t ldsAndScalar = bitOf(Counter::Lds) | bitOf(Counter::Scalar);

/// By Counter, as in s_wait_loadcnt.
constexpr std::array counterNames{"load", "store", "ds", "km", "sample", "async", "tensor", "bvh"};

/// The way that a vector load takes. Each is in order with itself only.
Counter pathOf(std::string_view mnemonic) {
  if (!mnemonic.starts_with("image_"))
    return Counter::Load;
  if (mnemonic.contains("_bvh"))
    return Counter::Bvh;
  return containsAny(mnemonic, {"sample", "gather", "get_lod", "msaa"}) ? Counter::Sample : Counter::Load;
}

Counter vectorCounter(std::string_view mnemonic, Traits traits, Generation generation) {
  if (containsAny(mnemonic, {"async", "tensor"}))
    return mnemonic.contains("async") ? Counter::Async : Counter::Tensor;
  if (generation == Generation::Gfx9)
    return Counter::Load;
  if ((traits & (Loads | Stores)) == Stores || mnemonic.starts_with("global_wb"))
    return Counter::Store;
  return generation >= Generation::Gfx12 ? pathOf(mnemonic) : Counter::Load;
}

class Waits {
public:
  explicit Waits(const target::Target& target) : target_(target) {}

  /// The count is in the low bits of `field`. Its largest value waits for nothing.
  Waits& add(Counter counter, int64_t field, uint32_t sharers = 0) {
    const uint32_t largest = capacityOf(counter, target_);
    if (const uint32_t count = field & largest; count != largest)
      waits.push_back({bitOf(counter) | sharers, count});
    return *this;
  }

  Waits& addSeveral(int64_t counts) {
    const int64_t splitCount = (counts & 15) | (counts >> 14 << 4);
    switch (target_.generation) {
    case Generation::Gfx9:
      return add(Counter::Load, splitCount, vectorReads | bitOf(Counter::Store))
          .add(Counter::Lds, counts >> 8, ldsAndScalar);
    case Generation::Gfx10:
      return add(Counter::Load, splitCount, vectorReads).add(Counter::Lds, counts >> 8, ldsAndScalar);
    case Generation::Gfx11:
      return add(Counter::Load, counts >> 10, vectorReads).add(Counter::Lds, counts >> 4, ldsAndScalar);
    default: // From gfx12 on, it waits until the wave is idle.
      return add(Counter::Load, 0, ~0U);
    }
  }

  SmallVector<Wait, 2> waits;

private:
  const target::Target& target_;
};

} // namespace

SmallVector<Tracking, 2> trackingOf(const Instruction& instruction, Traits traits, const target::Target& target) {
  const std::string_view mnemonic = instruction.mnemonic;
  if (mnemonic.contains("prefetch"))
    return {};
  if ((traits & (ScalarMemory | ScalarAlu)) != 0) {
    if ((traits & ScalarMemory) != 0 || startsWithAny(mnemonic, {"s_sendmsg", "s_get_barrier_state"}))
      return {{Counter::Scalar, false}};
    return {};
  }
  if ((traits & DataShare) != 0)
    return {{mnemonic.contains("async") ? Counter::Async : Counter::Lds}};
  if ((traits & VectorMemory) == 0)
    return {};
  const Counter counter = vectorCounter(mnemonic, traits, target.generation);
  if (!mnemonic.starts_with("flat_"))
    return {{counter}};
  const bool inOrder = target.generation != Generation::Gfx9;
  return {{counter, inOrder}, {Counter::Lds, inOrder}};
}

bool writeInOrder(const Instruction& earlier, Counter counter, const Instruction& later, const target::Target& target) {
  const Traits traits = traitsOf(later, target);
  if (counter == Counter::Lds)
    return (traits & DataShare) != 0;
  return (traits & VectorMemory) != 0 && target.generation < Generation::Gfx12 &&
         !later.mnemonic.starts_with("flat_") &&
         (target.generation == Generation::Gfx9 || pathOf(earlier.mnemonic) == pathOf(later.mnemonic));
}

SmallVector<Wait, 2> waitsOf(const Instruction& instruction, const target::Target& target) {
  std::string_view name = instruction.mnemonic;
  if (!name.starts_with("s_wait"))
    return {};
  Waits waits(target);
  if (name == "s_wait_idle")
    return waits.add(Counter::Load, 0, ~0U).waits;
  const int64_t field = instruction.operands.back().value;
  if (name == "s_waitcnt")
    return waits.addSeveral(field).waits;
  name.remove_prefix(name.find('_', 2) + 1);
  if (name == "vmcnt")
    return waits.add(Counter::Load, field, vectorReads).waits;
  if (name == "vscnt")
    return waits.add(Counter::Store, field).waits;
  if (name == "lgkmcnt")
    return waits.add(Counter::Lds, field, ldsAndScalar).waits;
  if (name.ends_with("_dscnt"))
    return waits.add(name.starts_with("load") ? Counter::Load : Counter::Store, field >> 8)
        .add(Counter::Lds, field)
        .waits;
  for (size_t counter = 0; counter < counterNames.size(); ++counter)
    if (name.starts_with(counterNames[counter]))
      waits.add(static_cast<Counter>(counter), field);
  return waits.waits;
}

unsigned capacityOf(Counter counter, const target::Target& target) {
  if (target.generation == Generation::Gfx9 && (bitOf(counter) & ldsAndScalar) != 0)
    return 15;
  if (target.generation >= Generation::Gfx12 && (counter == Counter::Scalar || counter == Counter::Bvh))
    return counter == Counter::Scalar ? 31 : 7;
  return 63;
}

std::string waitInstruction(Counter counter, unsigned outstanding, const target::Target& target) {
  if (target.generation >= Generation::Gfx12)
    return fmt::format("s_wait_{}cnt {}", counterNames.at(static_cast<size_t>(counter)), outstanding);
  if (counter == Counter::Store && target.generation != Generation::Gfx9)
    return fmt::format("s_waitcnt_vscnt null, {}", outstanding);
  return fmt::format("s_waitcnt {}cnt({})", (bitOf(counter) & ldsAndScalar) != 0 ? "lgkm" : "vm", outstanding);
}

} // namespace drywave::isa
