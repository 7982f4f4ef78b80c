// Variation starts at thread indices and spreads through data, and through control to the locals that are assigned in
// more than one place. A local has one variation for the whole routine, which loses little: compilers give nearly every
// value a register of its own.
#include "ptx/divergence.h"

#include <algorithm>
#include <utility>

namespace drywave::ptx {
namespace {

constexpr uint64_t indexBits = 31, allBits = UINT64_MAX;

Variation ofSpecialRegisters(const Operand& operand) {
  Variation variation;
  if (operand.name == "%laneid" || (operand.name == "%tid" && operand.component != "y" && operand.component != "z"))
    variation = {true, indexBits};
  else if (operand.name.starts_with("%lanemask"))
    variation = {true, allBits};
  else if (operand.name == "%tid" || operand.name == "%warpid")
    variation.inWave = true;
  for (const Operand& element : operand.elements)
    variation = variation | ofSpecialRegisters(element);
  return variation;
}

/// The operand that follows the first source, if it is a constant.
std::optional<uint64_t> secondConstant(const Statement& statement) {
  const std::vector<Operand>& operands = statement.origin->operands;
  return operands.size() > 2 && operands[2].kind == Operand::Kind::Integer ? std::optional(operands[2].bits)
                                                                           : std::nullopt;
}

/// Whether the instruction gives all indices of a warp the same result.
bool tellsOnlyWarpsApart(const Statement& statement) {
  const std::optional<uint64_t> constant = secondConstant(statement);
  if (stemsFrom(statement, "div") || (stemsFrom(statement, "setp|set") && hasModifier(statement, "lt|ge|lo|hs")))
    return constant.value_or(0) % 32 == 0;
  return stemsFrom(statement, "setp|set") && hasModifier(statement, "le|gt|ls|hi") && constant.value_or(31) % 32 == 31;
}

uint64_t laneBitsAfter(const Statement& statement, uint64_t bits) {
  const std::optional<uint64_t> constant = secondConstant(statement);
  if (bits == 0 || stemsFrom(statement, "mov|cvt"))
    return bits;
  if (constant && stemsFrom(statement, "and"))
    return bits & *constant;
  if (constant && stemsFrom(statement, "shr|bfe"))
    return bits >> std::min<uint64_t>(*constant, 63);
  if (bits > indexBits)
    return allBits;
  if (stemsFrom(statement, "add|mad|or") && !hasModifier(statement, "pred"))
    return bits;
  return tellsOnlyWarpsApart(statement) ? 0 : allBits;
}

} // namespace

Divergence::Divergence(const Routine& routine, const Flow& flow)
    : routine_(routine), flow_(flow), locals_(routine.locals.size()), blocks_(flow.blocks().size()),
      branches_(blocks_.size()), definitions_(locals_.size()), sides_(blocks_.size()) {
  for (size_t parameter = 0; parameter < routine.parameterCount; ++parameter)
    locals_[parameter].inWave = !routine.isKernel;
  for (const Statement& statement : routine.statements)
    for (const Value& result : statement.results)
      if (result.kind == Value::Kind::Local)
        definitions_[result.index] += statement.guard ? 2 : 1;
  while (followStatements())
    followBranches();
}

Variation Divergence::of(const Value& value) const {
  return value.kind == Value::Kind::Local || value.kind == Value::Kind::LocalAddress ? locals_[value.index]
                                                                                     : Variation{};
}

Variation Divergence::ofChoice(const Statement& statement) const {
  const Variation guard = statement.guard ? of(*statement.guard) : Variation{};
  const Variation choice = statement.kind == Statement::Kind::Switch ? guard | of(statement.inputs.front()) : guard;
  return {choice.inWave, choice.laneBits != 0 ? allBits : 0};
}

Variation Divergence::ofPresence(size_t statement) const {
  return blocks_[flow_.blockOf(statement)] | ofChoice(routine_.statements[statement]);
}

Variation Divergence::ofResults(const Statement& statement) const {
  Variation variation;
  for (const Value& input : statement.inputs)
    variation = variation | of(input);
  if (statement.origin == nullptr)
    return variation;
  for (const Operand& operand : statement.origin->operands)
    variation = variation | ofSpecialRegisters(operand);

  if (stemsFrom(statement, "vote|redux|activemask|mbarrier") ||
      (stemsFrom(statement, "shfl") && hasModifier(statement, "idx") && secondConstant(statement)))
    return {true, 0};
  if (stemsFrom(statement, "bar|barrier"))
    return {statement.origin->operands.size() > 3, 0};
  if (stemsFrom(statement, "atom|match|mma|wmma|ldmatrix|movmatrix"))
    return {true, allBits};
  // A thread's local memory is its own, and a generic address may lead there.
  variation.inWave |= stemsFrom(statement, "call|shfl") ||
                      (stemsFrom(statement, "ld") && !hasModifier(statement, "global|shared|shared::cta|const|param"));
  return {variation.inWave, stemsFrom(statement, "shfl") ? 0 : laneBitsAfter(statement, variation.laneBits)};
}

/// Returns whether anything changed.
bool Divergence::followStatements() {
  bool changed = false;
  for (size_t i = 0; i < routine_.statements.size(); ++i) {
    const Statement& statement = routine_.statements[i];
    const Variation computed = statement.results.empty() ? Variation{} : ofResults(statement);
    for (const Value& result : statement.results) {
      if (result.kind != Value::Kind::Local)
        continue;
      Variation& local = locals_[result.index];
      const Variation wider = local | computed | (definitions_[result.index] > 1 ? ofPresence(i) : Variation{});
      changed |= std::exchange(local, wider) != wider;
    }
  }
  return changed;
}

void Divergence::followBranches() {
  for (size_t block = 0; block < blocks_.size(); ++block) {
    if (flow_.blocks()[block].successors.size() < 2)
      continue;
    const Variation choice = ofChoice(flow_.statementsOf(block).back());
    if (std::exchange(branches_[block], choice) == choice)
      continue;
    sides_[block] = flow_.sidesOf(block);
    for (const std::vector<size_t>& side : sides_[block])
      for (const size_t member : side)
        blocks_[member] = blocks_[member] | choice;
  }
}

} // namespace drywave::ptx
