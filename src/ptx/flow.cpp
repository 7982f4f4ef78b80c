#include "ptx/flow.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace drywave::ptx {
namespace {

constexpr size_t none = SIZE_MAX;

/// Under a guard, these only take threads away, which is no branch.
bool endsThread(const Statement& statement) {
  return !statement.guard && (statement.kind == Statement::Kind::Return || stemsFrom(statement, "trap"));
}

bool endsBlock(const Statement& statement) {
  return statement.kind == Statement::Kind::Jump || statement.kind == Statement::Kind::Switch || endsThread(statement);
}

/// Of the nodes that can be reached from the last.
std::vector<size_t> postorder(const std::vector<std::vector<size_t>>& edges) {
  std::vector<size_t> order, path{edges.size() - 1}, edgesTaken(edges.size());
  std::vector<bool> seen(edges.size());
  while (!path.empty()) {
    const size_t node = path.back();
    seen[node] = true;
    if (edgesTaken[node] == edges[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const size_t next = edges[node][edgesTaken[node]++]; !seen[next]) {
      path.push_back(next);
    }
  }
  return order;
}

} // namespace

Flow::Flow(const Routine& routine) : routine_(routine) {
  const std::vector<Statement>& statements = routine.statements;
  for (size_t i = 0; i < statements.size(); ++i) {
    if (i == 0 || statements[i].kind == Statement::Kind::Label || endsBlock(statements[i - 1]))
      blocks_.push_back({i});
    blocks_.back().end = i + 1;
    blockOf_.push_back(blocks_.size() - 1);
  }
  blocks_.emplace_back();
  connect();
  findJoins();
  boundBackEdges();
}

std::span<const Statement> Flow::statementsOf(size_t block) const {
  return std::span(routine_.statements).subspan(blocks_[block].first, blocks_[block].end - blocks_[block].first);
}

void Flow::connect() {
  const size_t end = blocks_.size() - 1;
  std::vector<size_t> labelled(routine_.labels.size());
  for (size_t block = 0; block < end; ++block)
    if (const Statement& first = statementsOf(block).front(); first.kind == Statement::Kind::Label)
      labelled[first.labels.front()] = block;
  for (size_t block = 0; block < end; ++block) {
    const Statement& last = statementsOf(block).back();
    std::set<size_t> successors;
    if (last.kind != Statement::Kind::Label)
      for (const unsigned label : last.labels)
        successors.insert(labelled[label]);
    if (endsThread(last))
      successors.insert(end);
    else if (last.guard || !endsBlock(last))
      successors.insert(block + 1);
    blocks_[block].successors.assign(successors.begin(), successors.end());
  }
}

/// Immediate post-dominators, after Cooper, Harvey and Kennedy.
void Flow::findJoins() {
  std::vector<std::vector<size_t>> predecessors(blocks_.size());
  for (size_t block = 0; block < blocks_.size(); ++block)
    for (const size_t successor : blocks_[block].successors)
      predecessors[successor].push_back(block);
  const std::vector<size_t> order = postorder(predecessors);
  std::vector<size_t> rank(blocks_.size()), joins(blocks_.size(), none);
  for (size_t i = 0; i < order.size(); ++i)
    rank[order[i]] = i;
  const auto meet = [&](size_t one, size_t other) {
    while (one != other)
      rank[one] < rank[other] ? one = joins[one] : other = joins[other];
    return one;
  };

  joins.back() = order.back();
  for (bool changed = true; std::exchange(changed, false);) {
    for (const size_t block : order | std::views::reverse | std::views::drop(1)) {
      size_t join = none;
      for (const size_t successor : blocks_[block].successors)
        if (joins[successor] != none)
          join = join == none ? successor : meet(join, successor);
      changed |= std::exchange(joins[block], join) != join;
    }
  }
  for (size_t block = 0; block < blocks_.size(); ++block)
    blocks_[block].join = joins[block] == none ? order.back() : joins[block];
}

void Flow::boundBackEdges() {
  earliestReached_.resize(blocks_.size());
  for (size_t block = blocks_.size(), earliest = none; block-- != 0;) {
    earliest = std::min(earliest, block);
    for (const size_t successor : blocks_[block].successors)
      earliest = std::min(earliest, successor);
    earliestReached_[block] = earliest;
  }
  for (size_t& earliest : earliestReached_)
    earliest = earliestReached_[earliest];
}

bool Flow::onlyEnds(size_t block) const {
  const auto doesNothing = [](const Statement& each) { return each.kind == Statement::Kind::Label || endsBlock(each); };
  for (size_t steps = 0; steps < blocks_.size() && blocks_[block].successors.size() == 1; ++steps) {
    if (!std::ranges::all_of(statementsOf(block), doesNothing))
      return false;
    block = blocks_[block].successors.front();
  }
  return blocks_[block].successors.empty();
}

std::vector<std::vector<size_t>> Flow::sidesOf(size_t block) const {
  const Block& branch = blocks_[block];
  std::vector<std::vector<size_t>> sides;
  if (std::ranges::count_if(branch.successors, [&](size_t successor) { return !onlyEnds(successor); }) < 2)
    return sides;
  for (const size_t successor : branch.successors) {
    std::vector<size_t>& side = sides.emplace_back();
    std::unordered_set<size_t> seen{branch.join};
    const auto visit = [&](size_t next) {
      if (seen.insert(next).second)
        side.push_back(next);
    };
    visit(successor);
    for (size_t done = 0; done != side.size();)
      std::ranges::for_each(blocks_[side[done++]].successors, visit);
  }
  return sides;
}

std::vector<size_t> Flow::shortestCycle(size_t block) const {
  std::unordered_map<size_t, size_t> cameFrom;
  std::vector<size_t> queue{block};
  for (size_t done = 0; done < queue.size() && !cameFrom.contains(block); ++done)
    for (const size_t successor : blocks_[queue[done]].successors)
      if (earliestReached_[successor] <= block && cameFrom.try_emplace(successor, queue[done]).second)
        queue.push_back(successor);
  std::vector<size_t> cycle;
  if (cameFrom.contains(block)) {
    do
      cycle.push_back(cameFrom[cycle.empty() ? block : cycle.back()]);
    while (cycle.back() != block);
  }
  std::ranges::reverse(cycle);
  return cycle;
}

bool stemsFrom(const Statement& statement, std::string_view opcodes) {
  return statement.origin != nullptr && isOneOf(statement.origin->opcode, opcodes);
}

bool hasModifier(const Statement& statement, std::string_view modifiers) {
  return statement.origin != nullptr && statement.origin->has(modifiers);
}

} // namespace drywave::ptx
