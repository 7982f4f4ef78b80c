#include "profile/counters.h"

#include "ir/analysis.h"
#include "ir/builder.h"
#include "isa/control_flow.h"
#include "isa/counters.h"
#include "isa/decoder.h"

#include <algorithm>

namespace drywave::profile {
namespace {

using ir::Node, ir::Op, ir::Type, ir::Value;

constexpr uint64_t exec = immediateOf(ir::Register{.number = ir::Register::Exec});

std::string_view unitOf(const isa::Instruction& instruction, isa::Traits traits, const target::Target& target) {
  constexpr std::pair<isa::Trait, std::string_view> units[] = {
      {isa::Matrix, "matrix"}, {isa::Transcendental, "transcendental"}, {isa::VectorAlu, "vector ALU"},
      {isa::DataShare, "LDS"}, {isa::VectorMemory, "vector memory"},    {isa::ScalarMemory, "scalar memory"}};
  for (const auto& [trait, name] : units)
    if ((traits & trait) != 0)
      return name;
  if (transferOf(instruction) != isa::Transfer::None)
    return "branch";
  return instruction.encoding == isa::Encoding::Sopp || !waitsOf(instruction, target).empty() ? "wait and control"
                                                                                              : "scalar ALU";
}

class CounterPlacer {
public:
  CounterPlacer(const ir::Region& old, const object::CodeObject& code, const lift::Machine& machine,
                CounterLayout& layout)
      : old_(old), code_(code), target_(*machine.target), decoder_(target_, old.waveSize), layout_(layout),
        new_{old.waveSize, old.startsZeroed, {}, old.blocks, old.errors, old.functions, old.matrices}, builder_(new_),
        uncounted_(old.blocks.size()) {}

  ir::Region run() && {
    const std::vector<Value> live = liveNodes(old_);
    // The first block is the dispatcher's, and holds no instruction.
    for (const Value value : live)
      if (const Node& node = old_[value]; isTerminator(node.op) && node.block != 0)
        listInstructions(node);

    std::vector<Value> copies(old_.size());
    for (const Value value : live) {
      Node node = old_[value];
      for (Value& operand : node.operands)
        operand = copies[operand];
      builder_.block = node.block;
      builder_.address = node.address;
      if (isTerminator(node.op) || (node.op == Op::SetRegister && node.immediate == exec))
        countStretchUpTo(node);
      else if (isAccess(node.op) && node.as<ir::Access>().counter != ir::Counter::Scalar)
        countAccess(node);
      copies[value] = builder_.add(std::move(node));
    }
    return std::move(new_);
  }

private:
  /// Many instructions leave no trace in the IR, so they are found by going through the code again.
  void listInstructions(const Node& terminator) {
    for (uint64_t address = old_.blocks[terminator.block].address;;) {
      const bool isLast = address == terminator.address;
      const std::optional<isa::Instruction> instruction = decoder_.tryDecode(code_.codeAt(address), address);
      if (!instruction || (isLast && leavesBeforeItsInstruction(terminator)))
        return;
      const isa::Traits traits = traitsOf(*instruction, target_);
      layout_.instructions[address] = {instruction->text, unitOf(*instruction, traits, target_),
                                       (traits & (isa::VectorAlu | isa::VectorMemory | isa::DataShare)) != 0};
      uncounted_[terminator.block].push_back(address);
      if (isLast)
        return;
      const bool jumps =
          transferOf(*instruction) == isa::Transfer::Jump || transferOf(*instruction) == isa::Transfer::Call;
      address = (jumps ? relativeTargetOf(*instruction) : std::nullopt).value_or(instruction->next());
    }
  }

  /// As a region does that has grown too large.
  bool leavesBeforeItsInstruction(const Node& terminator) const {
    if (terminator.op != Op::Exit || old_[terminator[0]].op != Op::Add)
      return false;
    const Node& target = old_[terminator[0]];
    return old_[target[0]].op == Op::Input && old_.isConstant(target[1], terminator.address);
  }

  /// The node's own instruction still runs under the old EXEC.
  void countStretchUpTo(const Node& node) {
    std::vector<uint32_t>& rest = uncounted_[node.block];
    auto end = std::ranges::find(rest, node.address);
    if (end != rest.end())
      ++end;
    else if (!isTerminator(node.op))
      return;
    if (end == rest.begin())
      return;
    probe({ProbeKind::Stretch, {rest.begin(), end}},
          {builder_.constant(new_.maskType(), ~0ULL), builder_.add(Op::GetRegister, new_.maskType(), {}, exec)});
    rest.erase(rest.begin(), end);
  }

  void countAccess(const Node& node) {
    probe({ProbeKind::Access, {node.address}}, {node[ir::AccessMask], builder_.constant(Type::B64, node.immediate),
                                                node[ir::AccessIndex], node[ir::AccessRoom]});
  }

  void probe(CounterLayout::Counter counter, ir::Operands operands) {
    const ir::Probe probe{0, std::to_underlying(counter.kind), static_cast<uint32_t>(layout_.counters.size())};
    builder_.add(Op::Probe, Type::None, std::move(operands), immediateOf(probe));
    layout_.counters.push_back(std::move(counter));
  }

  const ir::Region& old_;
  const object::CodeObject& code_;
  const target::Target& target_;
  isa::Decoder decoder_;
  CounterLayout& layout_;
  ir::Region new_;
  ir::Builder builder_;
  std::vector<std::vector<uint32_t>> uncounted_; ///< For each block, the instructions that have no counter yet.
};

} // namespace

ir::Region addCounters(const ir::Region& lifted, const object::CodeObject& code, const lift::Machine& machine,
                       CounterLayout& layout) {
  return CounterPlacer(lifted, code, machine, layout).run();
}

} // namespace drywave::profile
