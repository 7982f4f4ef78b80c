// How the CPU runs a region.
//
// Each block is a series of *phases*. A phase first does, one at a time, what happens once for the wave: uniform
// arithmetic and calls to services. Then comes a run of lane-wise operations, in which no lane depends on another. The
// interpreter takes those an operation at a time, across the wave; generated code takes them a *strip* of lanes at a
// time, with the values in host registers.
//
// Every value has a place in the wave's frame, and between blocks that is where it is. So a wave can pause at the start
// of any block, and go on in either engine.
#pragma once

#include "engine/core/call.h"

namespace drywave::engine {

struct Phase {
  std::vector<ir::Value> serial;
  // Generated code does these three in one loop. The accesses have a Pattern.
  std::vector<ir::Value> loads, lanes, stores;

  /// In the order in which they run.
  auto lists() const { return std::array{&serial, &loads, &lanes, &stores}; }
};

struct Move {
  Place from, to;
};

struct Edge {
  ir::BlockId target = 0;
  std::vector<Move> moves; ///< They give the target's phis their values, and may run in this order.
  int32_t cost = 0;        ///< What it takes from the wave's budget. Only edges that close a loop do.
};

struct BlockPlan {
  std::vector<ir::Value> phis;
  std::vector<Phase> phases;
  ir::Value terminator = ir::none;
  std::vector<Edge> edges;
};

/// What the addresses of an access probably look like within each strip. Its last operand is then a Footprint, which
/// tells whether they really do.
enum class Pattern : uint8_t { Unknown, Same, Consecutive, Scattered };

struct Plan {
  explicit Plan(ir::Region optimised);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  ir::Region region;
  std::vector<BlockPlan> blocks;
  std::vector<Call> calls;
  uint32_t frameBytes = 0;
  bool usesRegisters = false;

  // For each value.
  std::vector<bool> varying;
  std::vector<Pattern> patterns;
  std::vector<SmallVector<ir::Value, 4>> results; ///< The Parts of a load or product, with `none` for unused ones.
  std::vector<Place> places;
  std::vector<uint32_t> callOf; ///< Its entry in `calls`, or none.
  /// Whether it is needed beyond its block or, if it varies, beyond its phase's strips.
  std::vector<bool> escapes;

  /// Whether the node is one of a phase's `lanes`.
  bool runsInStrips(ir::Value value) const;
};

// The steps that make a plan, in their order.
void predictPatterns(Plan& plan);
void schedule(Plan& plan);
void layOutFrame(Plan& plan);

} // namespace drywave::engine
