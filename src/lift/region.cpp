// Code is found by following it: data and padding may lie between instructions, and only semantics know what branches.
// Each instruction is lifted as a step of its own, and runs of steps become blocks once all the edges are known.

#include "lift/region.h"

#include "isa/decoder.h"
#include "lift/prologue.h"

#include <deque>
#include <map>

namespace drywave::lift {
namespace {

using ir::Op, ir::Type;

/// Past this many instructions a region exits to the next one, which bounds the wait for any one of them.
constexpr size_t maxSteps = 20'000;

class RegionLifter {
public:
  RegionLifter(const object::CodeObject& code, const Machine& machine)
      : code_(code), machine_(machine), decoder_(*machine.target, machine.descriptor.waveSize),
        region_{.waveSize = machine.descriptor.waveSize}, builder_(region_) {}

  /// For what comes before the first instruction.
  ir::Builder& builder() { return builder_; }

  ir::Region run(uint64_t address, State state) && {
    steps_.push_back({.address = address, .predecessors = 2});
    link(0, address, state);
    while (!pending_.empty()) {
      builder_.block = pending_.back();
      pending_.pop_back();
      liftStep(builder_.block);
    }
    formBlocks();
    return std::move(region_);
  }

private:
  struct Step {
    uint64_t address = 0;
    State state;
    Op terminator = Op::Jump;
    ir::Value operand = ir::none;
    SmallVector<uint32_t, 2> successors;
    unsigned predecessors = 0;
  };

  void link(uint32_t from, uint64_t address, State state) {
    const auto [found, isNew] = known_.try_emplace({address, std::bit_cast<uint64_t>(state)}, steps_.size());
    if (isNew) {
      steps_.push_back({address, state});
      pending_.push_back(found->second);
    }
    steps_[from].successors.push_back(found->second);
    ++steps_[found->second].predecessors;
  }

  void liftStep(uint32_t index) {
    Step& step = steps_[index];
    builder_.address = static_cast<uint32_t>(step.address);
    if (index > maxSteps)
      return leave(step);
    const ir::Value firstNode = region_.size();
    try {
      const isa::Instruction instruction = decode(step);
      const Flow flow = Lifter(builder_, machine_, step.state).lift(instruction);
      const uint64_t next = instruction.next(), target = flow.target.value_or(next);
      if (flow.op != Op::Branch || target != next) {
        step.terminator = flow.op;
        step.operand = flow.operand;
      }
      if (step.terminator != Op::Exit && step.terminator != Op::End)
        link(index, target, flow.state);
      if (step.terminator == Op::Branch)
        link(index, next, flow.state);
    } catch (const Error& error) {
      refuse(step, firstNode, error);
    }
  }

  isa::Instruction decode(const Step& step) {
    const ByteView bytes = code_.codeAt(step.address);
    if (bytes.empty())
      throw Error(ErrorKind::KernelFault, fmt::format("control reaches {:#x}, where there is no code", step.address));
    return decoder_.decode(bytes, step.address, static_cast<uint8_t>(step.state.vgprBanks));
  }

  void leave(Step& step) {
    builder_.add(Op::SetRegister, Type::None, {builder_.constant(Type::B64, std::bit_cast<uint64_t>(step.state))},
                 immediateOf(ir::Register{.number = ir::Register::State}));
    step.terminator = Op::Exit;
    step.operand = (ir::input(builder_, ir::Input::ImageAddress) + step.address).value;
  }

  /// Takes back what the instruction had begun to do, and stops the wave instead.
  void refuse(Step& step, ir::Value firstNode, const Error& error) {
    for (ir::Value value = firstNode; value < region_.size(); ++value)
      if (hasEffect(region_[value].op))
        region_.nodes[value] = {.op = Op::Constant, .type = region_[value].type};
    builder_.add(Op::StopIf, Type::None, {builder_.constant(Type::B1, 1)}, region_.errors.size());
    region_.errors.push_back(error);
    step.terminator = Op::End;
  }

  /// Whether the step's successor belongs to the same block. The first step stays a block of its own.
  bool runsOn(uint32_t index) const {
    const Step& step = steps_[index];
    return index != 0 && step.terminator == Op::Jump && steps_[step.successors[0]].predecessors == 1;
  }

  void formBlocks() {
    // A step is found after its first predecessor, so one pass in order sees each block's head first.
    std::vector<ir::BlockId> blockOf(steps_.size(), ir::none);
    for (uint32_t index = 0; index < steps_.size(); ++index) {
      if (blockOf[index] == ir::none) {
        blockOf[index] = static_cast<ir::BlockId>(region_.blocks.size());
        region_.blocks.push_back({.address = static_cast<uint32_t>(steps_[index].address)});
      }
      if (runsOn(index))
        blockOf[steps_[index].successors[0]] = blockOf[index];
    }
    for (ir::Node& node : region_.nodes)
      node.block = blockOf[node.block];
    for (uint32_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      if (runsOn(index))
        continue;
      region_.append({.op = step.terminator,
                      .block = blockOf[index],
                      .address = static_cast<uint32_t>(step.address),
                      .operands = step.operand == ir::none ? ir::Operands{} : ir::Operands{step.operand}});
      for (uint32_t successor : step.successors)
        region_.addEdge(blockOf[index], blockOf[successor]);
    }
  }

  const object::CodeObject& code_;
  const Machine& machine_;
  isa::Decoder decoder_;
  ir::Region region_;
  ir::Builder builder_;
  std::deque<Step> steps_;
  std::map<std::pair<uint64_t, uint64_t>, uint32_t> known_;
  std::vector<uint32_t> pending_;
};

} // namespace

ir::Region liftKernel(const object::CodeObject& code, const Machine& machine, Dim3 block) {
  RegionLifter lifter(code, machine);
  lifter.builder().address = static_cast<uint32_t>(entryOf(machine));
  const State state = emitPrologue(lifter.builder(), machine, block);
  return std::move(lifter).run(entryOf(machine), state);
}

ir::Region liftRegion(const object::CodeObject& code, const Machine& machine, uint64_t address, uint64_t state) {
  return RegionLifter(code, machine).run(address, std::bit_cast<State>(state));
}

} // namespace drywave::lift
