// NVIDIA schedules each warp on its own, and since Volta each thread. An AMD wave has one program counter, and runs the
// sides of a branch one after the other, so a side must never wait for another. Where the two warps of a wave might,
// the kernel takes turns. Where the lanes of one warp would meet from different places, it is refused.
#include "ptx/warp_model.h"

#include "ptx/divergence.h"
#include "ptx/turns.h"
#include "ptx/waiting.h"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <utility>

namespace drywave::ptx {
namespace {

using Test = std::function<bool(const Statement&)>;

bool isBarrier(const Statement& statement) { return isBlockBarrier(statement) || awaitsNamedBarrier(statement); }

bool isOfInterest(const Statement& statement) {
  return isBarrier(statement) || membersOf(statement) || signals(statement);
}

/// The first statement that passes the test, in the functions that the routine may call.
const Statement* findInCallees(const Program& program, const Routine& routine, const Test& test) {
  std::vector<const Routine*> reached{&routine};
  std::set<const Routine*> seen{&routine};
  bool mayCallAny = false;
  const auto reach = [&](const Routine& callee) {
    if (!callee.isKernel && seen.insert(&callee).second)
      reached.push_back(&callee);
  };
  for (size_t done = 0; done != reached.size(); ++done) {
    for (const Statement& statement : reached[done]->statements) {
      if (done != 0 && test(statement))
        return &statement;
      if (statement.kind == Statement::Kind::Call && statement.inputs.front().kind == Value::Kind::FunctionAddress)
        reach(program.routines[statement.inputs.front().index]);
      else if (statement.kind == Statement::Kind::Call && !std::exchange(mayCallAny, true))
        std::ranges::for_each(program.routines, reach);
    }
  }
  return nullptr;
}

/// Whether lanes at these two statements would wait for each other, rather than each group for itself.
bool wouldMeet(const Statement& one, const Statement& other) {
  const std::optional<Value> mask = membersOf(one), otherMask = membersOf(other);
  if (!mask || !otherMask || one.origin->name() != other.origin->name() || mask->kind != otherMask->kind)
    return false;
  // Lanes may have different masks in one register.
  return mask->kind == Value::Kind::Constant && uint32_t(mask->index) == uint32_t(otherMask->index) &&
         !hasModifier(one, "aligned") && !stemsFrom(one, "bar");
}

class RoutineModel {
public:
  RoutineModel(Program& program, Routine& routine, const Options& options)
      : program_(program), routine_(routine), options_(options), flow_(routine), divergence_(routine, flow_) {}

  void apply() {
    for (size_t block = 0; block < flow_.blocks().size(); ++block)
      examineBranch(block);
    for (size_t statement = 0; statement < routine_.statements.size(); ++statement)
      examineStatement(statement);

    const bool takesTurns = decideOnTurns();
    if (!takesTurns && routine_.isKernel)
      markWholeWaves();
    // From here on, statements move.
    addChecks();
    if (takesTurns)
      takeTurns(routine_, plan_);
  }

private:
  Error refusal(const Statement& statement, const std::string& reason) const {
    return unsupported("{}:{}: {}: {}", program_.fileName, statement.line, statement.origin->name(), reason);
  }

  /// Two statements that pass the test, from sides of the branch that do not lead to each other.
  std::pair<const Statement*, const Statement*> findPair(size_t block, const auto& test) const {
    std::unordered_map<size_t, unsigned> sidesAt;
    for (const std::vector<size_t>& side : divergence_.sidesOf(block))
      for (const size_t member : side)
        ++sidesAt[member];
    std::vector<const Statement*> earlier;
    for (const std::vector<size_t>& side : divergence_.sidesOf(block)) {
      std::vector<const Statement*> own;
      for (const size_t member : side)
        for (const Statement& statement : flow_.statementsOf(member))
          if (sidesAt[member] == 1 && stemsFrom(statement, "shfl|vote|match|redux|bar|barrier"))
            own.push_back(&statement);
      for (const Statement* second : own)
        if (const auto first = std::ranges::find_if(earlier, [&](auto* each) { return test(*each, *second); });
            first != earlier.end())
          return {*first, second};
      earlier.insert(earlier.end(), own.begin(), own.end());
    }
    return {};
  }

  void examineBranch(size_t block) {
    if (divergence_.sidesOf(block).empty())
      return;
    const Statement& branch = flow_.statementsOf(block).back();
    const bool splitsWarps = divergence_.ofChoice(branch).laneBits != 0;
    if (const auto [one, other] = findPair(block, wouldMeet); one != nullptr) {
      if (splitsWarps)
        throw refusal(*other, fmt::format("lanes of one warp would meet from here and from line {}, on the two sides "
                                          "of the branch in line {}; that needs independent thread scheduling",
                                          one->line, branch.line));
      if (branch.kind == Statement::Kind::Jump)
        doubtfulBranches_.push_back(flow_.blocks()[block].end - 1);
    }
    const auto areBlockBarriers = [](auto& one, auto& other) { return isBlockBarrier(one) && isBlockBarrier(other); };
    if (const Statement* barrier = findPair(block, areBlockBarriers).first) {
      mustTakeTurns_ = barrier;
      plan_.inWave32Too |= splitsWarps || (stemsFrom(*barrier, "barrier") && !hasModifier(*barrier, "aligned"));
    }
  }

  void examineStatement(size_t index) {
    const Statement& statement = routine_.statements[index];
    hasPickedLanes_ |= divergence_.ofChoice(statement).laneBits != 0;
    if (awaitsNamedBarrier(statement))
      mustTakeTurns_ = &statement;
    if (!divergence_.ofPresence(index).inWave)
      return;
    mayMissBarrier_ |= isBlockBarrier(statement);
    const Spin spin = spinAt(routine_, flow_, index);
    if (spin == Spin::Lock && !hasPickedLanes_)
      throw refusal(statement, "the lanes of a warp spin for a lock that one of them holds; that needs independent "
                               "thread scheduling");
    if (spin != Spin::None && signals_)
      plan_.spins.insert(index);
  }

  bool decideOnTurns() {
    // A thread can only leave for the top of the loop from the kernel itself.
    const Statement* inFunction = routine_.isKernel ? findInCallees(program_, routine_, isBarrier) : mustTakeTurns_;
    if (!routine_.isKernel || inFunction != nullptr) {
      if (mustTakeTurns_ != nullptr)
        requireOwnWaves(*inFunction);
      return false;
    }
    if (findInCallees(program_, routine_, [](const Statement& each) { return membersOf(each).has_value(); }) != nullptr)
      plan_.spins.clear();
    plan_.inWave32Too |= !plan_.spins.empty();
    return mustTakeTurns_ != nullptr || !plan_.spins.empty() ||
           (mayMissBarrier_ && std::ranges::count_if(routine_.statements, isBlockBarrier) > 1);
  }

  void requireOwnWaves(const Statement& barrier) {
    if (plan_.inWave32Too)
      throw refusal(barrier, "lanes of one warp may wait at different barriers, and this one is in a function; that "
                             "needs independent thread scheduling");
    for (const target::Target* target : options_.targets)
      if (!target->hasWaveSize(32))
        throw refusal(barrier, fmt::format("on {} two warps share a wave, and here they may wait at different "
                                           "barriers; they can only take turns if no function has one, so inline it",
                                           target->name));
    needsOwnWaves_ = true;
  }

  void markWholeWaves() {
    for (size_t i = 0; i < routine_.statements.size(); ++i)
      if (Statement& statement = routine_.statements[i]; statement.expression.contains("multiplyAdd<"))
        statement.inputs.back().index = divergence_.ofPresence(i).inWave ? 0 : 1;
  }

  /// What could not be settled here is checked when the kernel runs.
  void addChecks() {
    std::vector<Statement> checked;
    std::set<size_t> spins;
    if (needsOwnWaves_)
      checked.push_back({.line = routine_.line, .expression = "trapIfWaveHoldsTwoWarps()"});
    for (size_t i = 0; i < routine_.statements.size(); ++i) {
      Statement& statement = routine_.statements[i];
      if (std::ranges::binary_search(doubtfulBranches_, i))
        checked.push_back({.line = statement.line, .expression = "trapIfWarpSplits($0)", .inputs = {*statement.guard}});
      if (plan_.spins.contains(i))
        spins.insert(checked.size());
      checked.push_back(std::move(statement));
    }
    routine_.statements = std::move(checked);
    plan_.spins = std::move(spins);
  }

  Program& program_;
  Routine& routine_;
  const Options& options_;
  const Flow flow_;
  const Divergence divergence_;
  const bool signals_ = std::ranges::any_of(routine_.statements, signals);
  bool hasPickedLanes_ = false; ///< Whether a statement so far was for only some lanes of a warp.
  TurnPlan plan_;
  const Statement* mustTakeTurns_ = nullptr; ///< A barrier that shows why.
  bool mayMissBarrier_ = false, needsOwnWaves_ = false;
  std::vector<size_t> doubtfulBranches_;
};

/// A barrier with no count is the hardware's, unless threads that do not wait arrive at one of its name.
void countSharedBarriers(Routine& routine) {
  const auto nameOf = [](const Statement& statement) -> std::optional<uint64_t> {
    const Operand& name = statement.origin->operands.front();
    return name.kind == Operand::Kind::Integer ? std::optional(name.bits) : std::nullopt;
  };
  std::set<std::optional<uint64_t>> names;
  for (const Statement& statement : routine.statements)
    if (arrivesAtNamedBarrier(statement) && hasModifier(statement, "arrive") && nameOf(statement))
      names.insert(nameOf(statement));
  if (names.empty())
    return;
  const Value ticket = addLocal(routine, "ticket", Type::U32);
  for (Statement& statement : std::exchange(routine.statements, {})) {
    if (isBlockBarrier(statement) && hasModifier(statement, "sync") && names.contains(nameOf(statement))) {
      Statement& arrival = routine.statements.emplace_back(statement);
      arrival.expression = fmt::format("arrive({}, blockThreads())", *nameOf(statement));
      arrival.results = statement.inputs = {ticket};
      statement.expression = "awaitBarrier($0)";
    }
    routine.statements.push_back(std::move(statement));
  }
}

} // namespace

void applyWarpModel(Program& program, const Options& options) {
  for (Routine& routine : program.routines) {
    countSharedBarriers(routine);
    if (std::ranges::any_of(routine.statements, isOfInterest))
      RoutineModel(program, routine, options).apply();
    if (routine.isKernel && (std::ranges::any_of(routine.statements, arrivesAtNamedBarrier) ||
                             findInCallees(program, routine, arrivesAtNamedBarrier) != nullptr))
      routine.statements.insert(routine.statements.begin(),
                                {.line = routine.line, .expression = "resetNamedBarriers()"});
  }
}

} // namespace drywave::ptx
