// A region that starts in the interpreter and may move to generated code.
//
// Both engines follow one plan and keep a paused wave in one frame, so the move needs no translation: a wave's next run
// simply goes to the other engine. Code is got in two steps, each taken once the time spent interpreting has exceeded
// what the step costs: a look in the cache, then a request to the code generator, which works in the background.
#pragma once

#include "engine/interp/interpreter.h"
#include "engine/jit/linker.h"

#include <atomic>
#include <functional>

namespace drywave::engine::jit {

/// Where a call found the code that it put to use.
enum class Origin : uint8_t { Nowhere, Cache, Generator };

/// Every member may be called from any thread.
class TieredRegion {
public:
  explicit TieredRegion(ir::Region optimised);
  ~TieredRegion();

  const Plan& plan() const { return plan_; }

  /// Null until there is generated code.
  Entry entry() const { return entry_.load(std::memory_order_acquire); }
  Status interpret(Wave& wave) const { return interpreter_.run(wave); }

  /// Says that about this many more operations were interpreted. Never waits for the generator. If code cannot be had,
  /// the region stays with the interpreter.
  Origin warm(uint64_t operations);

  /// Waits for code, or until `abandoned` says true. Throws when the generator fails.
  Origin compileNow(const std::function<bool()>& abandoned);

private:
  struct Warming;

  Origin advance(uint64_t heat);
  Origin install(Entry entry, Origin origin);

  Bytes unplanned_; ///< Planning adds to a region, so the generator must start from what this plan started from.
  Plan plan_;
  interp::Interpreter interpreter_;
  std::atomic<Entry> entry_ = nullptr;
  std::unique_ptr<Warming> warming_;
};

} // namespace drywave::engine::jit
