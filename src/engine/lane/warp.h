// What the parts of the lowering share. Only this folder includes it.
#pragma once

#include "engine/lane/backend.h"

#include <array>
#include <optional>
#include <span>

namespace drywave::engine::lane {

/// The LLVM values of a region's nodes.
///
/// A mask that comes from comparisons is kept in two forms, as an integer and as a condition in each lane. LLVM
/// removes whichever is not used, which is nearly always the integer and the votes that made it.
class Warp {
public:
  Warp(const ir::Region& region, Backend& backend);

  const ir::Region& region;
  Backend& backend;
  Builder& builder;
  const unsigned lanesPerThread;
  const std::vector<bool> varying;
  const std::vector<bool> hasConditions; ///< Which masks are kept in both forms.

  /// One value for a uniform node.
  std::vector<Lanes> values, conditions;

  llvm::Type* typeOf(ir::Type type) const { return builder.getIntNTy(bitsOf(type)); }
  llvm::Value* in(unsigned lane, ir::Value value) const;
  llvm::Value* uniform(ir::Value value) const { return in(0, value); }
  /// Whether the thread's lane is in the mask.
  llvm::Value* isIn(unsigned lane, ir::Value mask) const;
  llvm::Value* isEmpty(ir::Value mask) const;
  llvm::Value* laneId(unsigned lane) const;

  Lanes eachLane(llvm::function_ref<llvm::Value*(unsigned)> make, bool varies = true) const;
  /// Gives the results of an operation to its Parts.
  void setResults(ir::Value whole, llvm::ArrayRef<Lanes> results);

private:
  llvm::DenseMap<ir::Value, llvm::SmallVector<ir::Value, 4>> parts_;
};

/// ReadLane, Shuffle and Scatter.
Lanes moveAcrossLanes(Warp& warp, ir::Value value);

/// Either loads, none of which needs another, or one store or atomic.
void emitAccesses(Warp& warp, std::span<const ir::Value> accesses);

} // namespace drywave::engine::lane
