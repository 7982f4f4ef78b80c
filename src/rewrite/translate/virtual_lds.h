// LDS that lives in global memory, for kernels that need more than the destination has.
//
// The code object gains a pool of slots. A workgroup claims one when it starts, reaches it through a buffer descriptor,
// whose range check does what that of LDS did, and gives it back when its last wave ends. The kernel still takes all of
// the real LDS, so a compute unit runs one such workgroup at a time and a slot for each unit is enough.
#pragma once

#include "rewrite/translate/expansion.h"

namespace drywave::rewrite {

/// A ticket counter and a lock for each slot, and then the slots.
struct LdsPool {
  /// For slots of up to `ldsBytes`.
  LdsPool(Rewriter& rewriter, uint32_t ldsBytes, uint32_t slots);

  uint32_t slots, firstSlot, stride;
  uint64_t address;
};

/// That of one group of functions.
class VirtualLds {
public:
  /// Makes the group's kernels claim and release their slots. All of them get `bytes`.
  VirtualLds(Group& group, const LdsPool& pool, uint32_t bytes);

  uint32_t bytes() const { return bytes_; }
  /// Four SGPRs that describe the workgroup's slot.
  isa::Registers descriptor(Expansion& x) const;

private:
  void claim(Expansion& x) const;
  void release(Expansion& x) const;
  void describe(Expansion& x, isa::Registers descriptor) const;

  LdsPool pool_;
  uint32_t bytes_;
  isa::Registers reserved_; ///< Empty if the code leaves no SGPRs free, and each access has to make its own descriptor.
};

/// Loads and stores of one expansion, whether LDS is real or virtual. A shape is what follows ds_read_ or ds_write_.
class LdsAccess {
public:
  explicit LdsAccess(Expansion& x)
      : x_(x), descriptor_(x.virtualLds() ? x.virtualLds()->descriptor(x) : isa::Registers{}) {}

  void load(std::string_view shape, isa::Registers destination, const Value& address, uint32_t offset);
  void store(std::string_view shape, isa::Registers data, const Value& address, uint32_t offset);

  /// A temporary with the sum. A buffer cannot add the offset itself, since the address alone may be negative.
  Value sum(const Value& address, uint32_t offset);
  /// A buffer instruction on the slot.
  void emit(std::string_view mnemonic, isa::Registers data, const Value& sum, std::string_view modifiers = {});

  /// Where M0 and `offset` put the part of a lane, if each has `stride` bytes.
  Value addressByLane(uint32_t offset, unsigned stride);

private:
  Expansion& x_;
  isa::Registers descriptor_;
};

} // namespace drywave::rewrite
