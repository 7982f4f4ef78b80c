// Per-lane lowering for NVIDIA GPUs. Only this folder includes it.
#pragma once

#include "engine/cuda/kernel.h"
#include "engine/lane/transfer.h"

namespace drywave::engine::cuda {

/// Whether any thread has a condition. A vote on a constant is removed once LLVM has found the constant.
inline constexpr std::string_view anyVote = "vote.sync.any.pred $0, $1, -1;";

inline constexpr std::string_view indexedShuffle = "shfl.sync.idx.b32 $0, $1, $2, 31, -1;";

inline constexpr unsigned globalSpace = 1, sharedSpace = 3;

class Backend final : public lane::Backend {
public:
  /// `builder` stands in the kernel's first block.
  Backend(lane::Builder& builder, const ir::Region& region, const Settings& settings);

  llvm::Value* thread() override { return thread_; }
  llvm::Value* input(ir::Input which) override;
  llvm::Value* arithmetic(const ir::Node& node, llvm::ArrayRef<llvm::Value*> operands) override;
  llvm::Value* ballot(llvm::Value* condition) override;
  llvm::Value* any(llvm::Value* condition) override;
  llvm::Value* shuffle(llvm::Value* dword, llvm::Value* thread) override;
  llvm::SmallVector<lane::Lanes> multiply(const numerics::MatrixProduct& product,
                                          llvm::ArrayRef<lane::Lanes> operands) override;
  void transfer(llvm::MutableArrayRef<lane::Transfer> batch) override;
  void keepLockstep() override { order("bar.warp.sync -1;"); }
  void fence(ir::Scope scope) override {
    order(scope == ir::Scope::System ? "fence.acq_rel.sys;" : "fence.acq_rel.gpu;");
  }
  void barrier() override { order("bar.sync 0;"); }
  void sleep() override { order("nanosleep.u32 64;"); }
  llvm::Value* clock() override;
  void message(const ir::Node& node, llvm::Value* payload) override;
  void loop(const ir::Node& terminator) override;
  void stop(const ir::Node& node) override;

  /// The i64 at this offset in the Parameters.
  llvm::Value* parameter(size_t offset);
  /// Calls one of routines.h.
  llvm::Value* call(llvm::StringRef routine, llvm::ArrayRef<llvm::Value*> arguments);
  /// Ends the whole warp if `condition` holds in any thread, and lets one of those tell why.
  void giveUpIf(llvm::Value* condition, Site site, llvm::Value* address);

  const Settings& settings;
  /// For each node, the `Guess::word` of the pointer from which it probably comes, if any.
  const std::vector<std::optional<uint32_t>> origins;
  std::vector<Guess> guesses;
  llvm::Value *lds = nullptr, *scratch = nullptr; ///< The latter holds that of each lane in turn.

private:
  void order(std::string_view instruction);
  ir::Value numberOf(const ir::Node& node) const { return numbers_.lookup(&node); }

  llvm::DenseMap<const ir::Node*, ir::Value> numbers_;
  llvm::Value *thread_, *iterations_;
};

std::vector<std::optional<uint32_t>> findOrigins(const ir::Region& region, const Settings& settings);

} // namespace drywave::engine::cuda
