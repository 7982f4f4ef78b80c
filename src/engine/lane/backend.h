// Per-lane lowering turns a wave into a *warp*: threads of a real GPU that run together. Each thread carries one lane,
// or two when the wave is twice as wide as the warp: thread t then has lanes t and t + 32.
//
// A varying value becomes one LLVM value for each lane of the thread, and a uniform one is computed by every thread.
// Branches stay uniform and EXEC stays a value, so the threads part only inside a masked access, and all of them are
// there for every vote and shuffle. A back end supplies the few things that LLVM IR cannot say in a portable way.
//
// Values keep the IR's types, i1, i32 and i64. A half lies in the low bits of an i32.
#pragma once

#include "ir/region.h"

#include <llvm/IR/IRBuilder.h>

namespace drywave::engine::lane {

using Builder = llvm::IRBuilder<>;
/// A value in each lane of the thread.
using Lanes = llvm::SmallVector<llvm::Value*, 2>;

/// A load, store or atomic in one space. A flat access becomes one for each space.
struct Transfer {
  struct Lane {
    llvm::Value* active = nullptr;
    llvm::Value* address = nullptr; ///< An i64 in global memory, else an i32.
    llvm::Value* room = nullptr;    ///< As ir::AccessRoom says. Null when there is always enough.
    /// The dwords of a store, or the two operands of an atomic.
    llvm::SmallVector<llvm::Value*, 4> data;
    /// For the back end to fill: the dwords of a load, or the old value of an atomic.
    llvm::SmallVector<llvm::Value*, 4> results;
  };

  ir::Value value = ir::none;
  const ir::Node* node = nullptr;
  ir::Space space = ir::Space::Global;
  llvm::SmallVector<Lane, 2> lanes; ///< Only one for a uniform load.

  ir::Access access() const { return node->as<ir::Access>(); }
};

/// Each member emits code where `builder` stands, and may add blocks. What a GPU cannot do is thrown as unsupported.
class Backend {
public:
  Backend(Builder& builder, unsigned warpSize) : builder(builder), warpSize(warpSize) {}
  virtual ~Backend() = default;

  /// The thread's number in its warp.
  virtual llvm::Value* thread() = 0;
  /// An i64.
  virtual llvm::Value* input(ir::Input which) = 0;
  /// The back end's own way to do a lane-wise operation, or null for the portable one.
  virtual llvm::Value* arithmetic(const ir::Node& node, llvm::ArrayRef<llvm::Value*> operands) = 0;

  /// An integer as wide as the warp.
  virtual llvm::Value* ballot(llvm::Value* condition) = 0;
  virtual llvm::Value* any(llvm::Value* condition) { return builder.CreateIsNotNull(ballot(condition)); }
  /// The i32 that the named thread has, whose number is below `warpSize`.
  virtual llvm::Value* shuffle(llvm::Value* dword, llvm::Value* thread) = 0;
  /// The same when all threads name the same one.
  virtual llvm::Value* broadcast(llvm::Value* dword, llvm::Value* thread) { return shuffle(dword, thread); }
  /// A product that `retileMatrices` left. Operands and results are registers, as for numerics::MatrixProduct.
  virtual llvm::SmallVector<Lanes> multiply(const numerics::MatrixProduct& product, llvm::ArrayRef<Lanes> operands) = 0;

  /// Either loads, whose order does not matter, or one store or atomic. lane/transfer.h has the parts to build it from.
  virtual void transfer(llvm::MutableArrayRef<Transfer> batch) = 0;
  /// Makes the warp's earlier accesses precede its later ones, in all its threads, as they do in a wave.
  virtual void keepLockstep() = 0;
  /// Acquires and releases.
  virtual void fence(ir::Scope scope) = 0;
  /// Waits for the workgroup, whose earlier accesses then precede its later ones.
  virtual void barrier() = 0;
  virtual void sleep() = 0;
  /// An i64 that counts at 100 MHz, the same in all threads.
  virtual llvm::Value* clock() = 0;
  virtual void message(const ir::Node& node, llvm::Value* payload) = 0;

  /// Comes before each jump that may close a loop.
  virtual void loop(const ir::Node& /*terminator*/) {}
  /// Ends the block and the kernel with the error of a StopIf.
  virtual void stop(const ir::Node& node) = 0;

  Builder& builder;
  const unsigned warpSize;
};

/// Emits a region that `prepare` made and that has no exits, from where the builder stands to the kernel's returns.
void lower(const ir::Region& region, Backend& backend);

} // namespace drywave::engine::lane
