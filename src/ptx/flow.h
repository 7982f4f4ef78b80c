// A routine's control-flow graph.
#pragma once

#include "ptx/program.h"

#include <span>

namespace drywave::ptx {

class Flow {
public:
  struct Block {
    size_t first = 0, end = 0; ///< Its statements.
    std::vector<size_t> successors;
    size_t join = 0; ///< The nearest block on every way from here to the end.
  };

  /// The routine must outlive the graph, and keep its statements.
  explicit Flow(const Routine& routine);

  /// The last is empty, and stands for the end.
  std::span<const Block> blocks() const { return blocks_; }
  size_t blockOf(size_t statement) const { return blockOf_[statement]; }
  std::span<const Statement> statementsOf(size_t block) const;

  /// For each successor, the blocks that it leads to before the ways join. Empty if at most one of them does
  /// anything but end the thread.
  std::vector<std::vector<size_t>> sidesOf(size_t block) const;
  /// The blocks of a shortest way back to the block, which comes first. Empty if there is none.
  std::vector<size_t> shortestCycle(size_t block) const;

private:
  void connect();
  void findJoins();
  void boundBackEdges();
  bool onlyEnds(size_t block) const;

  const Routine& routine_;
  std::vector<Block> blocks_;
  std::vector<size_t> blockOf_;
  std::vector<size_t> earliestReached_; ///< No way leads from a block to one before this.
};

/// Whether the statement stems from one of these opcodes, as in "bar|barrier".
bool stemsFrom(const Statement& statement, std::string_view opcodes);
/// Whether its instruction has one of these modifiers.
bool hasModifier(const Statement& statement, std::string_view modifiers);

} // namespace drywave::ptx
