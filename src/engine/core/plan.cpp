#include "engine/core/plan.h"

#include "engine/core/liveness.h"
#include "engine/core/services.h"
#include "ir/analysis.h"
#include "ir/passes.h"

#include <unordered_map>

namespace drywave::engine {

using ir::none, ir::Op, ir::Value;

namespace {

/// A matrix product reads whole registers, so uniform operands get a varying copy.
void broadcastMatrixOperands(Plan& plan) {
  std::unordered_map<Value, Value> copies;
  for (Value value : liveNodes(plan.region)) {
    if (plan.region[value].op != Op::Matrix)
      continue;
    for (Value& operand : plan.region.nodes[value].operands) {
      if (plan.varying[operand])
        continue;
      auto [copy, isNew] = copies.try_emplace(operand, plan.region.size());
      if (isNew) {
        plan.region.append({.op = Op::Copy,
                            .type = ir::Type::B32,
                            .block = plan.region[operand].block,
                            .address = plan.region[value].address,
                            .operands = {operand}});
        plan.varying.push_back(true);
      }
      operand = copy->second;
    }
  }
}

unsigned partsOf(const ir::Node& node) {
  switch (node.op) {
  case Op::Load:
    return node.as<ir::Access>().dwords();
  case Op::Probe:
    return node.as<ir::Probe>().results;
  case Op::Matrix:
    return node.operands.size(); // The first are its accumulators, so it has at most that many results.
  default:
    return 0;
  }
}

void collectResults(Plan& plan) {
  plan.results.resize(plan.region.size());
  for (Value value : liveNodes(plan.region)) {
    const ir::Node& node = plan.region[value];
    plan.usesRegisters |= node.op == Op::GetRegister || node.op == Op::SetRegister || node.op == Op::Exit;
    if (node.op == Op::Part)
      plan.results[node[0]][node.immediate] = value;
    else if (node.type != ir::Type::None)
      plan.results[value] = {value};
    for (unsigned i = partsOf(node); i > 0; --i)
      plan.results[value].push_back(none);
  }
}

void bindServices(Plan& plan) {
  unsigned accesses = 0;
  for (Call& call : plan.calls) {
    call.region = &plan.region;
    call.waveSize = plan.region.waveSize;
    call.window = isAccess(call.node->op) ? accesses++ % WindowCache::size : 0;
    call.service = serviceFor(call);
  }
}

void print(const Plan& plan) {
  auto show = [&](std::string_view kind, Value value) {
    std::string results;
    for (Value result : plan.results[value])
      if (result != none && result != value)
        results += fmt::format(" %{}", result);
    fmt::print(stderr, "  {:<7}{}{}{}\n", kind, print(plan.region, value), results.empty() ? "" : " gives", results);
  };
  fmt::print(stderr, "; plan, with a frame of {} bytes\n", plan.frameBytes);
  for (const BlockPlan& block : plan.blocks) {
    fmt::print(stderr, "block {}\n", &block - plan.blocks.data());
    for (Value phi : block.phis)
      show(plan.varying[phi] ? "varies" : "", phi);
    forEachNode(block, [&](Value value, const Phase* strips) {
      show(strips ? "strips" : plan.callOf[value] != none ? "call" : "", value);
    });
    show("", block.terminator);
    for (const Edge& edge : block.edges)
      fmt::print(stderr, "  to block {} with {} moves\n", edge.target, edge.moves.size());
  }
}

} // namespace

Plan::Plan(ir::Region optimised) : region(std::move(optimised)), varying(findVarying(region)) {
  predictPatterns(*this);
  broadcastMatrixOperands(*this);
  patterns.resize(region.size());
  collectResults(*this);
  schedule(*this);
  layOutFrame(*this);
  bindServices(*this);
  if (ir::isPrinted("plan"))
    print(*this);
}

bool Plan::runsInStrips(Value value) const {
  const Op op = region[value].op;
  if (isLaneWise(op))
    return op != Op::Apply && varying[value];
  return op == Op::LaneId || op == Op::Spread || op == Op::Merge || op == Op::Ballot;
}

} // namespace drywave::engine
