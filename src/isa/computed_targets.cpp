// A branch reaches 128 KiB. Further jumps and all calls take the address of an instruction with s_getpc, add a distance
// to it and go there, with no relocation to tell of it. So the sum is done here again, backwards from its use, as if
// the image were loaded at zero. A callee is taken to keep what its caller still needs.
#include "isa/computed_targets.h"

#include "isa/spelling.h"

#include <unordered_set>
#include <utility>

namespace drywave::isa {
namespace {

using Value = std::optional<uint64_t>;

class Evaluator {
public:
  explicit Evaluator(const ControlFlow& flow) : flow_(flow) {}

  Value targetOf(uint32_t index) {
    const Instruction& transfer = flow_[index].instruction;
    const Value value = valueOf(transfer.operands.back(), index);
    if (value && transfer.mnemonic.starts_with("s_add_pc"))
      return transfer.next() + *value;
    return sawProgramCounter_ ? value : std::nullopt;
  }

  Value addressAfter(uint32_t index, Registers pair) {
    const auto after = [&](uint16_t number) {
      return writes(index, number) ? writtenBy(index, number) : valueOf(number, index);
    };
    const Value low = after(pair.first), high = after(pair.first + 1);
    return low && high && sawProgramCounter_ ? Value(*high << 32 | *low) : std::nullopt;
  }

private:
  bool writes(uint32_t index, uint16_t number) const {
    return std::ranges::any_of(flow_[index].effects.uses,
                               [&](const Use& use) { return use.writes() && use.registers.overlaps({number, 1}); });
  }

  /// The one step that gives the register the value which it has before `index`.
  std::optional<uint32_t> definitionOf(uint16_t number, uint32_t index) const {
    std::optional<uint32_t> found;
    std::unordered_set<uint32_t> seen;
    for (std::vector pending{index}; !pending.empty();) {
      const uint32_t later = pending.back();
      pending.pop_back();
      if (later == 0)
        return std::nullopt;
      for (const uint32_t earlier : flow_[later].predecessors) {
        if (!seen.insert(earlier).second)
          continue;
        if (!writes(earlier, number))
          pending.push_back(earlier);
        else if (std::exchange(found, earlier))
          return std::nullopt;
      }
    }
    return found;
  }

  Value valueOf(uint16_t number, uint32_t index) {
    const std::optional<uint32_t> definition = budget_-- > 0 ? definitionOf(number, index) : std::nullopt;
    return definition ? writtenBy(*definition, number) : std::nullopt;
  }

  Value writtenBy(uint32_t index, uint16_t number) {
    const Value result = resultOf(index);
    if (!result)
      return std::nullopt;
    const Instruction& instruction = flow_[index].instruction;
    if (number != Scc)
      return *result >> 32 * (number - Registers::of(instruction.operands[0], 64).first) & UINT32_MAX;
    return instruction.mnemonic.ends_with("u32") ? Value(*result >> 32 & 1) : std::nullopt;
  }

  Value valueOf(const Operand& operand, uint32_t index) {
    using enum Operand::Kind;
    if (operand.kind == InlineInteger || operand.kind == Literal || operand.kind == Literal64)
      return operand.value;
    const Registers registers = Registers::of(operand, 64);
    const Value low = registers.empty() ? std::nullopt : valueOf(registers.first, index);
    const Value high = registers.count == 2 && low ? valueOf(registers.first + 1, index) : 0;
    return low && high ? Value(*high << 32 | *low) : std::nullopt;
  }

  /// With the carry of a 32-bit sum in bit 32.
  Value resultOf(uint32_t index) {
    const Instruction& instruction = flow_[index].instruction;
    const std::string_view mnemonic = instruction.mnemonic;
    if (startsWithAny(mnemonic, {"s_getpc", "s_get_pc"})) {
      sawProgramCounter_ = true;
      return instruction.next();
    }
    const bool isSum = startsWithAny(mnemonic, {"s_add_", "s_addc_", "s_sub_", "s_subb_"}) && !mnemonic.contains("_f");
    if (!isSum && !startsWithAny(mnemonic, {"s_mov_", "s_sext_i32_i16", "s_abs_i32"}))
      return std::nullopt;

    const uint64_t mask = mnemonic.ends_with("64") ? UINT64_MAX : UINT32_MAX;
    const Value first = valueOf(instruction.operands[1], index);
    if (!first || mnemonic.starts_with("s_mov"))
      return first;
    if (!isSum)
      return mnemonic == "s_abs_i32" ? std::abs(int64_t{static_cast<int32_t>(*first)}) : static_cast<int16_t>(*first);
    const Value second = valueOf(instruction.operands[2], index);
    const Value carry = containsAny(mnemonic, {"addc", "subb", "_ci_"}) ? valueOf(Scc, index) : 0;
    if (!second || !carry)
      return std::nullopt;
    const uint64_t change = (*second & mask) + *carry;
    return mnemonic.starts_with("s_add") ? (*first & mask) + change : (*first & mask) - change;
  }

  const ControlFlow& flow_;
  int budget_ = 64; ///< Of registers to look up. It also ends values that depend on themselves.
  bool sawProgramCounter_ = false;
};

} // namespace

std::optional<uint64_t> computedTargetOf(const ControlFlow& flow, uint32_t index) {
  return Evaluator(flow).targetOf(index);
}

std::optional<uint64_t> computedAddressAfter(const ControlFlow& flow, uint32_t index, Registers pair) {
  return Evaluator(flow).addressAfter(index, pair);
}

} // namespace drywave::isa
