#include "engine/interp/interpreter.h"

#include "engine/core/liveness.h"
#include "engine/interp/step.h"

namespace drywave::engine::interp {
namespace {

using ir::Op;

const Step* finish(Status& status, Status outcome) {
  status = outcome;
  return nullptr;
}

const Step* callService(const Step* step, Wave& wave, Status& status) {
  return step->call->service(wave, *step->call) ? step + 1 : finish(status, Status::Stopped);
}

const Step* skipUnless(const Step* step, Wave& wave, Status&) {
  return step + (step->operands[0].uniform(wave) != 0 ? 1 : step->distance);
}

template <Status Outcome>
const Step* pause(const Step* step, Wave& wave, Status& status) {
  wave.resume = step->edge->target;
  wave.address = step->address;
  return finish(status, Outcome);
}

const Step* jump(const Step* step, Wave& wave, Status& status) {
  wave.budget -= step->edge->cost;
  if (step->edge->cost != 0 && wave.budget < 0)
    return pause<Status::Preempted>(step, wave, status);
  return step + step->distance;
}

const Step* leave(const Step* step, Wave& wave, Status& status) {
  wave.target = step->operands[0].uniform(wave);
  wave.address = step->address;
  return finish(status, Status::Exited);
}

const Step* end(const Step*, Wave&, Status& status) { return finish(status, Status::Ended); }

} // namespace

struct Interpreter::Program {
  std::vector<Step> steps;
  std::vector<ptrdiff_t> blockStarts;

  explicit Program(const Plan& plan) {
    for (const BlockPlan& block : plan.blocks) {
      blockStarts.push_back(std::ssize(steps));
      forEachNode(block, [&](ir::Value value, const Phase*) { addNode(plan, value); });
      addTerminator(plan, block);
    }
    for (Step& step : steps)
      if (step.handler == jump)
        step.distance = blockStarts[step.edge->target] - (&step - steps.data());
  }

  Step& add(const Plan& plan, ir::Value value, Step::Handler handler) {
    const ir::Node& node = plan.region[value];
    Step step{.handler = handler,
              .result = plan.places[value],
              .waveSize = plan.region.waveSize,
              .address = node.address,
              .immediate = node.immediate};
    for (unsigned i = 0; i < node.operands.size(); ++i)
      step.operands.at(i) = plan.places[node[i]];
    return steps.emplace_back(step);
  }

  void addNode(const Plan& plan, ir::Value value) {
    if (plan.callOf[value] != ir::none)
      steps.push_back({.handler = callService, .call = &plan.calls[plan.callOf[value]]});
    else
      add(plan, value, arithmeticHandler(plan.region, plan.region[value], plan.varying[value]));
  }

  void addEdge(const Plan& plan, const BlockPlan& block, const Edge& edge, Step::Handler handler) {
    for (const Move& move : edge.moves)
      steps.push_back({.handler = moveHandler(move.to),
                       .operands = {move.from},
                       .result = move.to,
                       .waveSize = plan.region.waveSize});
    add(plan, block.terminator, handler).edge = &edge;
  }

  void addTerminator(const Plan& plan, const BlockPlan& block) {
    switch (plan.region[block.terminator].op) {
    case Op::Branch: {
      const ptrdiff_t branch = std::ssize(steps);
      add(plan, block.terminator, skipUnless);
      addEdge(plan, block, block.edges[0], jump);
      steps[branch].distance = std::ssize(steps) - branch;
      return addEdge(plan, block, block.edges[1], jump);
    }
    case Op::Jump:
      return addEdge(plan, block, block.edges[0], jump);
    case Op::Await:
      return addEdge(plan, block, block.edges[0], pause<Status::Waiting>);
    case Op::Yield:
      return addEdge(plan, block, block.edges[0], pause<Status::Slept>);
    default:
      add(plan, block.terminator, plan.region[block.terminator].op == Op::Exit ? leave : end);
    }
  }
};

Interpreter::Interpreter(const Plan& plan) : program_(std::make_unique<Program>(plan)) {}
Interpreter::~Interpreter() = default;

Status Interpreter::run(Wave& wave) const {
  Status status{};
  for (const Step* step = &program_->steps[program_->blockStarts[wave.resume]]; step != nullptr;)
    step = step->handler(step, wave, status);
  return status;
}

} // namespace drywave::engine::interp
