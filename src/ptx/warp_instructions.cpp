// What the lanes of a warp, and the warps of a block, do together. An instruction's member mask is always its
// expression's last input, which is where the warp model looks for it.
#include "ptx/lowering.h"
#include "ptx/table.h"

namespace drywave::ptx {
namespace {

/// Before `.sync`, the members were whichever lanes were active.
std::string membersOf(Operation& op, size_t index) {
  return op.take("sync") ? op.source(index, Type::B32) : op.input({Value::Kind::Constant, Type::B32, UINT32_MAX});
}

void shuffle(Operation& op) {
  const std::string mode = enumerator(op.requireOne("up|down|bfly|idx"));
  op.requireOne("b32");
  const auto [result, inRange] = op.splitPredicate(op.operand(0));
  const std::string value = op.source(1, Type::B32), lane = op.source(2, Type::B32), bounds = op.source(3, Type::B32);
  op.assign({op.destination(result, Type::B32), inRange},
            fmt::format("shuffle<Shuffle::{}>({}, {}, {}, {})", mode, value, lane, bounds, membersOf(op, 4)));
}

void vote(Operation& op) {
  const std::string_view mode = op.requireOne("all|any|uni|ballot");
  const Type type = op.requireType(mode == "ballot" ? "b32" : "pred");
  const std::string_view function = mode == "all"   ? "allLanes"
                                    : mode == "any" ? "anyLane"
                                    : mode == "uni" ? "lanesAgree"
                                                    : "ballot";
  const std::string condition = op.source(1, Type::Pred);
  op.assign(op.destination(0, type), fmt::format("{}({}, {})", function, condition, membersOf(op, 2)));
}

void matchAll(Operation& op) {
  op.requireOne("all");
  op.requireOne("sync");
  const auto [lanes, areSame] = op.splitPredicate(op.operand(0));
  const std::string value = op.source(1, op.requireType("b32|b64"));
  op.assign({op.destination(lanes, Type::B32), areSame},
            fmt::format("matchAll({}, {})", value, op.source(2, Type::B32)));
}

void reduce(Operation& op) {
  op.requireOne("sync");
  const std::string_view operation = op.requireOne("add|min|max|and|or|xor");
  const bool isBitwise = operation == "and" || operation == "or" || operation == "xor";
  const Type type = op.requireType(isBitwise ? "b32" : "u32|s32");
  const std::string value = op.source(1, type);
  op.assign(op.destination(0, type),
            fmt::format("reduceLanes<Redux::{}>({}, {})", enumerator(operation), value, op.source(2, Type::B32)));
}

/// Returns the barrier's name, which the hardware's one barrier has no use for.
std::string barrierName(Operation& op, size_t index) {
  if (const Operand& name = op.operand(index); name.kind == Operand::Kind::Integer && name.bits > 15)
    throw invalidInput("barriers are numbered from 0 to 15");
  return op.source(index, Type::U32);
}

/// Returns the ticket to wait with.
Value arrive(Operation& op, size_t first, const std::string& vote = "false") {
  if (const Operand& count = op.operand(first + 1); count.kind == Operand::Kind::Integer && count.bits % 32 != 0)
    throw invalidInput("a barrier counts whole warps, so {} threads cannot be", count.bits);
  const Value ticket = op.state("ticket", Type::U32);
  const std::string name = barrierName(op, first);
  op.assign(ticket, fmt::format("arrive({}, {}, {})", name, op.source(first + 1, Type::U32), vote));
  return ticket;
}

void await(Operation& op, const Value& ticket) { op.perform(fmt::format("awaitBarrier({})", op.input(ticket))); }

void reducingBarrier(Operation& op) {
  const std::string_view operation = op.requireOne("popc|and|or");
  const Value result = op.destination(0, op.requireType(operation == "popc" ? "u32" : "pred"));
  const bool isCounted = op.operandCount() > 3;
  // All agree if none objects.
  const auto vote = [&] { return (operation == "and" ? "!" : "") + op.source(isCounted ? 3 : 2, Type::Pred); };
  const Value votes = op.state("votes", Type::U32);
  if (isCounted) {
    const Value ticket = arrive(op, 1, vote());
    await(op, ticket);
    op.assign(votes, fmt::format("votesAt({})", op.input(ticket)));
  } else {
    barrierName(op, 1);
    op.perform("clearVotes()");
    op.perform("syncBlock()");
    op.perform(fmt::format("castVote({})", vote()));
    op.perform("syncBlock()");
    op.assign(votes, "countVotes()");
    op.perform("syncBlock()");
  }
  op.assign(result, op.input(votes) + (operation == "popc" ? "" : operation == "and" ? " == 0" : " != 0"));
}

void barrier(Operation& op) {
  op.take("cta");
  if (op.instruction().opcode == "barrier")
    op.take("aligned");
  const std::string_view action = op.requireOne("sync|arrive|red");
  if (action == "red") {
    reducingBarrier(op);
  } else if (action == "arrive") {
    arrive(op, 0);
  } else if (op.operandCount() > 1) {
    await(op, arrive(op, 0));
  } else {
    barrierName(op, 0);
    op.perform("syncBlock()");
  }
}

std::string memoryBarrier(Operation& op, size_t index) {
  op.requireOne("b64");
  return op.address(op.operand(index), op.takeSpace("shared|shared::cta")).pointer();
}

void mbarrier(Operation& op) {
  const std::string_view action = op.requireOne("init|inval|arrive|arrive_drop|test_wait");
  op.take("release|acquire");
  op.take("cta");
  const std::string place = memoryBarrier(op, action == "init" || action == "inval" ? 0 : 1);
  if (action == "init") {
    op.perform(fmt::format("initialiseBarrier({}, {})", place, op.source(1, Type::U32)));
  } else if (action == "test_wait") {
    const std::string phase = op.take("parity") ? op.source(2, Type::U32)
                                                : fmt::format("as<MemoryBarrier>({}).phase", op.source(2, Type::B64));
    op.assign(op.destination(0, Type::Pred), fmt::format("phaseIsOver({}, {})", place, phase));
  } else if (action != "inval") {
    const std::string count = op.take("noComplete") || op.operandCount() > 2 ? ", " + op.source(2, Type::U32) : "";
    op.assign(op.destination(0, Type::B64),
              fmt::format("arriveInMemory<{}>({}{})", action == "arrive_drop", place, count));
  }
}

/// Without .noinc the barrier first expects one more arrival, and so ends up as it was.
void arriveAfterCopies(Operation& op) {
  op.requireOne("async");
  op.requireOne("mbarrier");
  op.requireOne("arrive");
  const std::string place = memoryBarrier(op, 0);
  op.perform(op.take("noinc") ? fmt::format("arriveInMemory<false>({})", place)
                              : "__builtin_amdgcn_fence(__ATOMIC_RELEASE, \"workgroup\")");
}

bool isPredicate(Operation& op, const Operand& operand) {
  const Variable* variable = op.lowering().findVariable(operand.name);
  return variable != nullptr && variable->type == Type::Pred;
}

/// A copy is complete at once, which leaves nothing to commit or to wait for.
void copyAsynchronously(Operation& op) {
  op.requireOne("async");
  if (op.take("commit_group|wait_all"))
    return;
  if (op.take("wait_group")) {
    op.integer(0);
    return;
  }
  const bool bypassesCache = op.requireOne("ca|cg") == "cg";
  op.requireOne("shared|shared::cta");
  op.requireOne("global");
  op.take("L2::64B|L2::128B|L2::256B");
  const bool hasPolicy = op.take("L2::cache_hint") && op.operandCount() > 3;
  if (hasPolicy)
    op.source(op.operandCount() - 1, Type::B64);

  const std::string to = op.address(op.operand(0), Space::Shared).pointer();
  const std::string from = op.address(op.operand(1), Space::Global).pointer();
  const uint64_t size = op.integer(2);
  if (size != 16 && (bypassesCache || (size != 4 && size != 8)))
    throw invalidInput("it copies {} bytes, not {}", bypassesCache ? "16" : "4, 8 or 16", size);
  std::string present;
  if (op.operandCount() > (hasPolicy ? 4 : 3))
    present = isPredicate(op, op.operand(3)) ? fmt::format(", {} ? 0 : {}", op.source(3, Type::Pred), size)
                                             : ", " + op.source(3, Type::U32);
  op.perform(fmt::format("copyToShared<{}>({}, {}{})", size, to, from, present));
}

} // namespace

void addWarpInstructions(Table& table) {
  table.add("shfl", shuffle);
  table.add("vote", vote);
  table.add("match any sync b32|b64", "b32 = T b32", "matchAny($a, $b)");
  table.add("match all", matchAll);
  table.add("redux", reduce);
  table.add("activemask b32", "b32 =", "activeLanes()");
  table.add("bar warp sync", "= b32", "syncWarp($a)");
  table.add("bar", barrier);
  table.add("barrier", barrier);
  table.add("mbarrier pending_count b64", "u32 = T", "as<MemoryBarrier>($a).pending");
  table.add("mbarrier", mbarrier);
  table.add("cp mbarrier", arriveAfterCopies);
  table.add("cp", copyAsynchronously);

  table.addSpecialRegister("%laneid", Type::U32, "laneId()");
  table.addSpecialRegister("%warpid", Type::U32, "warpId()");
  table.addSpecialRegister("%nwarpid", Type::U32, "(1024u / 32)");
  table.addSpecialRegister("%lanemask_eq", Type::U32, "(1u << laneId())");
  table.addSpecialRegister("%lanemask_lt", Type::U32, "lanesBelow()");
  table.addSpecialRegister("%lanemask_le", Type::U32, "(~lanesAbove())");
  table.addSpecialRegister("%lanemask_gt", Type::U32, "lanesAbove()");
  table.addSpecialRegister("%lanemask_ge", Type::U32, "(~lanesBelow())");
}

} // namespace drywave::ptx
