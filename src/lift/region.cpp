// Code is found by following it: data and padding may lie between instructions, and only semantics know what branches.
// Each instruction is lifted as a step of its own, and runs of steps become blocks once all the edges are known.
//
// A whole program is lifted in the same way, except that a jump or call does not leave it: it compares its target with
// each place that the call graph allows.

#include "lift/region.h"

#include "isa/decoder.h"
#include "lift/call_graph.h"
#include "lift/program.h"
#include "lift/prologue.h"

#include <deque>
#include <map>

namespace drywave::lift {
namespace {

using ir::Op, ir::Type;

/// Past this many instructions a region exits to the next one, which bounds the wait for any one of them.
constexpr size_t maxSteps = 20'000;
constexpr size_t maxProgramSteps = 1'000'000;

enum class Extent : uint8_t { Region, Program };

class RegionLifter {
public:
  RegionLifter(const object::CodeObject& code, const Machine& machine, Extent extent = Extent::Region)
      : code_(code), machine_(machine), extent_(extent), decoder_(*machine.target, machine.descriptor.waveSize),
        region_{.waveSize = machine.descriptor.waveSize}, builder_(region_) {}

  ir::Region runKernel(std::optional<Dim3> block) && {
    builder_.address = static_cast<uint32_t>(entryOf(machine_));
    const State state = emitPrologue(builder_, machine_, block);
    return std::move(*this).run(entryOf(machine_), state);
  }

  ir::Region run(uint64_t address, State state) && {
    steps_.push_back({.address = address, .predecessors = 2});
    link(0, {address}, state);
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
    uint32_t context = 0;
    Op terminator = Op::Jump;
    ir::Value operand = ir::none;
    SmallVector<uint32_t, 2> successors;
    unsigned predecessors = 0;
  };

  void addEdge(uint32_t from, uint32_t to) {
    steps_[from].successors.push_back(to);
    ++steps_[to].predecessors;
  }

  void link(uint32_t from, Place to, State state) {
    const auto [found, isNew] = known_.try_emplace({to, std::bit_cast<uint64_t>(state)}, steps_.size());
    if (isNew) {
      steps_.push_back({to.address, state, to.context});
      pending_.push_back(found->second);
    }
    addEdge(from, found->second);
  }

  void liftStep(uint32_t index) {
    Step& step = steps_[index];
    builder_.address = static_cast<uint32_t>(step.address);
    if (extent_ == Extent::Region && index > maxSteps)
      return leave(step);
    if (index > maxProgramSteps)
      throw unsupported("the kernel and what it calls have more than {} instructions", maxProgramSteps);
    const ir::Value firstNode = region_.size();
    isa::Instruction instruction;
    Flow flow;
    try {
      instruction = decode(step);
      flow = Lifter(builder_, machine_, step.state).lift(instruction);
    } catch (const Error& error) {
      return refuse(step, firstNode, error);
    }
    if (extent_ == Extent::Program && (flow.op == Op::Exit || isa::transferOf(instruction) == isa::Transfer::Call))
      return dispatch(index, instruction, flow);

    const uint64_t next = instruction.next(), target = flow.target.value_or(next);
    if (flow.op != Op::Branch || target != next) {
      step.terminator = flow.op;
      step.operand = flow.operand;
    }
    if (step.terminator != Op::Exit && step.terminator != Op::End)
      link(index, {target, step.context}, flow.state);
    if (step.terminator == Op::Branch)
      link(index, {next, step.context}, flow.state);
  }

  /// Tries the possible targets of a jump or call in turn, each in a step of its own.
  void dispatch(uint32_t index, const isa::Instruction& instruction, const Flow& flow) {
    if (isa::transferOf(instruction) == isa::Transfer::None)
      throw at(instruction, unsupported("MODE is set to a value that only a run decides"));
    if (!calls_)
      calls_.emplace(code_, machine_);
    const std::vector<Place> places = calls_->targetsOf(instruction, steps_[index].context);
    const U64 image = ir::input(builder_, ir::Input::ImageAddress);
    const U64 target = flow.op == Op::Exit ? U64{{&builder_, flow.operand}} : image + *flow.target;
    const Error stray = at(instruction, Error(ErrorKind::KernelFault, "the target is no function or return address"));
    if (places.empty())
      return refuse(steps_[index], region_.size(), stray);

    for (const Place& place : std::span(places).first(places.size() - 1)) {
      steps_[index].terminator = Op::Branch;
      steps_[index].operand = (target == image + place.address).value;
      link(index, place, flow.state);
      builder_.block = static_cast<uint32_t>(steps_.size());
      steps_.push_back({.address = instruction.address});
      addEdge(index, builder_.block);
      index = builder_.block;
    }
    stopIf(target != image + places.back().address, stray);
    link(index, places.back(), flow.state);
  }

  void stopIf(Bool condition, const Error& error) {
    builder_.add(Op::StopIf, Type::None, {condition.value}, region_.errors.size());
    region_.errors.push_back(error);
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
    stopIf(ir::constant<Bool>(builder_, true), error);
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
  Extent extent_;
  isa::Decoder decoder_;
  std::optional<CallGraph> calls_; ///< Most kernels never need it.
  ir::Region region_;
  ir::Builder builder_;
  std::deque<Step> steps_;
  std::map<std::pair<Place, uint64_t>, uint32_t> known_;
  std::vector<uint32_t> pending_;
};

} // namespace

ir::Region liftKernel(const object::CodeObject& code, const Machine& machine, Dim3 block) {
  return RegionLifter(code, machine).runKernel(block);
}

ir::Region liftProgram(const object::CodeObject& code, const Machine& machine, std::optional<Dim3> block) {
  return RegionLifter(code, machine, Extent::Program).runKernel(block);
}

ir::Region liftRegion(const object::CodeObject& code, const Machine& machine, uint64_t address, uint64_t state) {
  return RegionLifter(code, machine).run(address, std::bit_cast<State>(state));
}

} // namespace drywave::lift
