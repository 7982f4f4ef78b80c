#include "ptx/waiting.h"

#include <algorithm>

namespace drywave::ptx {
namespace {

using Locals = std::set<uint64_t>;

bool isStrong(const Statement& statement) { return hasModifier(statement, "volatile|relaxed|acquire|release"); }

bool triesLock(const Statement& statement) {
  return stemsFrom(statement, "atom") && hasModifier(statement, "cas|exch");
}

/// A strong load, the test of an mbarrier, or an atomic that changes nothing.
bool peeks(const Statement& statement) {
  if (!stemsFrom(statement, "atom"))
    return (stemsFrom(statement, "ld") && isStrong(statement)) || hasModifier(statement, "test_wait");
  const Operand& last = statement.origin->operands.back();
  return hasModifier(statement, "add|or") && last.kind == Operand::Kind::Integer && last.bits == 0;
}

bool isIn(const Locals& locals, const Value& value) {
  return value.kind == Value::Kind::Local && locals.contains(value.index);
}

bool readsAny(const Statement& statement, const Locals& locals) {
  return (statement.guard && isIn(locals, *statement.guard)) ||
         std::ranges::any_of(statement.inputs, [&](const Value& input) { return isIn(locals, input); });
}

void addResults(const Statement& statement, Locals& locals) {
  for (const Value& result : statement.results)
    if (result.kind == Value::Kind::Local)
      locals.insert(result.index);
}

/// Whether the first statement of the round does the same each time.
bool repeatsItself(std::span<const Statement* const> round) {
  Locals changing;
  for (const Statement* statement : round)
    addResults(*statement, changing);
  for (const Statement* statement : round.subspan(1))
    if (!readsAny(*statement, changing) && !peeks(*statement))
      for (const Value& result : statement->results)
        if (result.kind == Value::Kind::Local)
          changing.erase(result.index);
  return !readsAny(*round.front(), changing);
}

/// The first branch of the round that depends on its first statement. Null if there is none.
const Statement* decisionOf(std::span<const Statement* const> round) {
  Locals seen;
  addResults(*round.front(), seen);
  for (const Statement* statement : round.subspan(1)) {
    if (!readsAny(*statement, seen))
      continue;
    if (statement->kind == Statement::Kind::Jump)
      return statement;
    addResults(*statement, seen);
  }
  return nullptr;
}

} // namespace

bool isBlockBarrier(const Statement& statement) { return statement.expression == "syncBlock()"; }
bool arrivesAtNamedBarrier(const Statement& statement) { return statement.expression.starts_with("arrive("); }
bool awaitsNamedBarrier(const Statement& statement) { return statement.expression.starts_with("awaitBarrier("); }

std::optional<Value> membersOf(const Statement& statement) {
  if (stemsFrom(statement, "mma|wmma|ldmatrix|movmatrix") || arrivesAtNamedBarrier(statement))
    return Value{Value::Kind::Constant, Type::B32, UINT32_MAX};
  const bool isOfWarp = stemsFrom(statement, "shfl|vote|match|redux") || hasModifier(statement, "warp");
  return isOfWarp && hasModifier(statement, "sync") ? std::optional(statement.inputs.back()) : std::nullopt;
}

bool signals(const Statement& statement) {
  return stemsFrom(statement, "atom|red|mbarrier") || (stemsFrom(statement, "st") && isStrong(statement));
}

Spin spinAt(const Routine& routine, const Flow& flow, size_t statement) {
  const Statement& heart = routine.statements[statement];
  if (!peeks(heart) && !triesLock(heart))
    return Spin::None;
  const std::vector<size_t> cycle = flow.shortestCycle(flow.blockOf(statement));
  if (cycle.empty())
    return Spin::None;
  std::vector<const Statement*> round;
  for (const size_t block : cycle)
    for (const Statement& each : flow.statementsOf(block))
      round.push_back(&each);
  std::ranges::rotate(round, std::ranges::find(round, &heart));

  // A warp that polls global memory as one is waiting for another block.
  const bool mayVote = hasModifier(heart, "shared|shared::cta|test_wait");
  const auto doesMore = [&](const Statement* each) {
    return stemsFrom(*each, "st|atom|red|call|bar|barrier") || (!mayVote && membersOf(*each));
  };
  const Statement* decision = decisionOf(round);
  if (decision == nullptr || !repeatsItself(round) || std::ranges::any_of(std::span(round).subspan(1), doesMore))
    return Spin::None;
  const size_t join = flow.blocks()[flow.blockOf(decision - routine.statements.data())].join;
  return triesLock(heart) && std::ranges::count(cycle, join) == 0 ? Spin::Lock : Spin::Poll;
}

} // namespace drywave::ptx
