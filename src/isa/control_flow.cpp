#include "isa/control_flow.h"

#include "isa/computed_targets.h"
#include "isa/decoder.h"
#include "isa/spelling.h"

#include <bit>
#include <unordered_map>

namespace drywave::isa {
namespace {

uint8_t vgprMsbsAfter(const Step& step, const target::Target& target) {
  const Instruction& instruction = step.instruction;
  if (target.generation != target::Generation::Gfx1250)
    return 0;
  if (instruction.mnemonic == "s_set_vgpr_msb")
    return static_cast<uint8_t>(instruction.operands[0].value);
  // Whichever field of MODE it names, this takes the banks from its constant, with the destination's first.
  if (instruction.mnemonic == "s_setreg_imm32_b32" && HardwareField(instruction.operands[0]).id == HardwareField::mode)
    return std::rotr(static_cast<uint8_t>(instruction.operands[1].value >> 12), 2);
  return step.vgprMsbs;
}

} // namespace

Transfer transferOf(const Instruction& instruction) {
  constexpr int64_t abortingTrap = 2;
  const std::string_view mnemonic = instruction.mnemonic;
  if (!mnemonic.starts_with("s_"))
    return Transfer::None;
  if (startsWithAny(mnemonic, {"s_cbranch", "s_subvector_loop"}))
    return Transfer::Branch;
  if (startsWithAny(mnemonic, {"s_branch", "s_setpc", "s_set_pc", "s_add_pc", "s_rfe"}))
    return Transfer::Jump;
  if (startsWithAny(mnemonic, {"s_call", "s_swappc", "s_swap_pc"}))
    return Transfer::Call;
  if (startsWithAny(mnemonic, {"s_endpgm", "s_code_end"}) ||
      (mnemonic == "s_trap" && instruction.operands[0].value == abortingTrap))
    return Transfer::End;
  return Transfer::None;
}

std::optional<uint64_t> relativeTargetOf(const Instruction& instruction) {
  const Transfer transfer = transferOf(instruction);
  if (transfer == Transfer::None || transfer == Transfer::End)
    return std::nullopt;
  if (instruction.encoding == Encoding::Sopp || instruction.encoding == Encoding::Sopk)
    return instruction.next() + 4 * int64_t{static_cast<int16_t>(instruction.words[0])};
  if (!instruction.mnemonic.starts_with("s_add_pc"))
    return std::nullopt;
  const Operand& distance = instruction.operands[0];
  if (distance.kind == Operand::Kind::Literal)
    return instruction.next() + static_cast<int32_t>(distance.value);
  if (distance.kind == Operand::Kind::Literal64 || distance.kind == Operand::Kind::InlineInteger)
    return instruction.next() + distance.value;
  return std::nullopt;
}

class ControlFlow::Explorer {
public:
  Explorer(ControlFlow& flow, const Code& code, std::optional<uint64_t> end)
      : flow_(flow), code_(code), end_(end), decoder_(*code.target, code.waveSize) {}

  /// A computed target opens more code, which may compute more.
  void run(uint64_t entry) {
    stepAt(entry, 0);
    do {
      while (!pending_.empty()) {
        const uint32_t index = pending_.back();
        pending_.pop_back();
        follow(index);
      }
      for (uint32_t index = 0; index < flow_.size(); ++index)
        resolve(index);
    } while (!pending_.empty());
    // A way that was found later may bring another value, as from the second caller of a subroutine.
    for (const uint32_t index : computed_)
      flow_.steps_[index].target = computedTargetOf(flow_, index);
  }

private:
  /// The next step, but for its address. Unrolled code repeats itself, and a copy costs far less than decoding.
  std::optional<Step> decode(ByteView bytes, uint8_t vgprMsbs) {
    for (size_t size = 4; size <= std::min<size_t>(bytes.size(), 8); size += 4) {
      const auto same = firstWith_.find(asText(bytes.first(size)));
      if (same != firstWith_.end() && flow_[same->second].vgprMsbs == vgprMsbs) {
        const Step& first = flow_[same->second];
        return Step{first.instruction, first.effects, first.transfer, std::nullopt, vgprMsbs};
      }
    }
    std::optional<Instruction> instruction = decoder_.tryDecode(bytes, 0, vgprMsbs);
    if (!instruction)
      return std::nullopt;
    firstWith_.try_emplace(asText(bytes.first(instruction->size)), flow_.size());
    Effects effects = effectsOf(*instruction, *code_.target, code_.waveSize);
    const Transfer transfer = transferOf(*instruction);
    return Step{std::move(*instruction), std::move(effects), transfer, std::nullopt, vgprMsbs};
  }

  std::optional<uint32_t> stepAt(uint64_t address, uint8_t vgprMsbs) {
    const auto [known, isNew] = known_.try_emplace(address << 8 | vgprMsbs);
    if (!isNew)
      return known->second;
    std::optional<Step> decoded = decode(code_.from(address), vgprMsbs);
    if (!decoded) {
      flow_.gaps_.push_back(address);
      return std::nullopt;
    }
    Step& step = flow_.steps_.emplace_back(std::move(*decoded));
    step.instruction.address = address;
    step.target = relativeTargetOf(step.instruction);
    pending_.push_back(flow_.size() - 1);
    return known->second = pending_.back();
  }

  void link(uint32_t from, uint64_t address) {
    const std::optional<uint32_t> to = stepAt(address, vgprMsbsAfter(flow_[from], *code_.target));
    if (to && !flow_[from].successors.contains(*to)) {
      flow_.steps_[from].successors.push_back(*to);
      flow_.steps_[*to].predecessors.push_back(from);
    }
  }

  void follow(uint32_t index) {
    const Transfer transfer = flow_[index].transfer;
    const std::optional<uint64_t> target = flow_[index].target;
    const uint64_t next = flow_[index].instruction.next();
    if (target && transfer != Transfer::Call && target != end_)
      link(index, *target);
    if (transfer != Transfer::Jump && transfer != Transfer::End && next != end_)
      link(index, next);
  }

  void resolve(uint32_t index) {
    if (!flow_[index].isIndirect())
      return;
    const std::optional<uint64_t> target = computedTargetOf(flow_, index);
    if (!target || code_.from(*target).empty())
      return;
    flow_.steps_[index].target = target;
    computed_.push_back(index);
    if (flow_[index].transfer == Transfer::Jump)
      link(index, *target);
  }

  ControlFlow& flow_;
  const Code& code_;
  std::optional<uint64_t> end_;
  Decoder decoder_;
  std::unordered_map<uint64_t, std::optional<uint32_t>> known_;
  std::unordered_map<std::string_view, uint32_t> firstWith_; ///< By an instruction's bytes.
  std::vector<uint32_t> pending_, computed_;
};

ControlFlow::ControlFlow(const Code& code, uint64_t entry, std::optional<uint64_t> end) {
  Explorer(*this, code, end).run(entry);
}

bool ControlFlow::startsBlock(uint32_t index) const {
  const auto& predecessors = steps_[index].predecessors;
  return index == 0 || predecessors.size() != 1 || steps_[predecessors[0]].successors.size() != 1;
}

} // namespace drywave::isa
