#include "rewrite/base/taken_addresses.h"

#include "isa/computed_targets.h"
#include "isa/spelling.h"

namespace drywave::rewrite {
namespace {

using isa::Registers;
using isa::Step;

bool isSum(const Step& step) { return isa::startsWithAny(step.instruction.mnemonic, {"s_add", "s_sub"}); }

bool has(const Step& step, isa::Roles roles, Registers registers) {
  return std::ranges::any_of(step.effects.uses, [&](const isa::Use& use) {
    return (use.role & roles) != 0 && use.registers.overlaps(registers);
  });
}

/// Follows the pair through its block, until something else than a sum of constants touches it.
std::optional<TakenAddress> follow(const isa::ControlFlow& flow, uint32_t first) {
  const Registers pair = Registers::of(flow[first].instruction.operands[0], 64);
  std::optional<TakenAddress> taken;
  for (uint32_t index = first; flow[index].transfer == isa::Transfer::None && !flow[index].successors.empty();) {
    index = flow[index].successors[0];
    const Step& step = flow[index];
    if (flow.startsBlock(index))
      break;
    if (!has(step, isa::reading | isa::writing, pair))
      continue;
    const std::optional<uint64_t> address = isa::computedAddressAfter(flow, index, pair);
    if (!address || !has(step, isa::writing, pair) || !has(step, isa::reading, pair))
      break;
    if (isSum(step) && has(step, isa::writing, part(pair, 1)))
      taken = {first, index, pair, *address};
  }
  return taken;
}

/// A jump to a base plus an offset, as into a table of branches, counts on distances that are about to change.
void refuseSummedTargets(Function& function, std::span<const TakenAddress> taken) {
  const isa::ControlFlow& flow = function.flow();
  for (Site& site : function.sites()) {
    const Step& step = site.step();
    if (!step.isIndirect())
      continue;
    const Registers high = part(Registers::of(step.instruction.operands.back(), 64), 1);
    std::vector<bool> seen(flow.size());
    for (std::vector pending{site.index()}; !pending.empty();) {
      const Step& later = flow[pending.back()];
      pending.pop_back();
      for (const uint32_t index : later.predecessors) {
        if (seen[index])
          continue;
        seen[index] = true;
        if (!has(flow[index], isa::writing, high))
          pending.push_back(index);
        else if (isSum(flow[index]) && std::ranges::count(taken, index, &TakenAddress::last) == 0)
          throw site.refusal("its target is a sum that only a run decides, so the code cannot be moved");
      }
    }
  }
}

} // namespace

bool mayBeCode(const object::CodeObject& code, uint64_t address) {
  return !code.codeAt(address).empty() && address % 4 == 0 &&
         std::ranges::none_of(code.symbols(), [&](const object::Symbol& symbol) {
           return !symbol.function && address - symbol.address < symbol.size;
         });
}

std::vector<TakenAddress> takenAddressesOf(Function& function) {
  const object::CodeObject& code = function.rewriter().code();
  const std::vector<Step>& steps = function.flow().steps();
  std::vector<TakenAddress> found;
  for (Site& site : function.sites()) {
    if (!readsProgramCounter(site.instruction()))
      continue;
    std::optional<TakenAddress> taken = follow(function.flow(), site.index());
    if (!taken)
      throw site.refusal("no constant is added to its result, so nothing tells what it points at");
    const object::Symbol* symbol = code.functionAt(taken->address);
    const auto mayGoThere = [&](const Step& step) { return step.target == taken->address || leadsAnywhere(step); };
    taken->isCode = (symbol != nullptr && symbol->address == taken->address) ||
                    (!code.codeAt(taken->address).empty() && std::ranges::any_of(steps, mayGoThere) &&
                     mayBeCode(code, taken->address));
    found.push_back(*taken);
  }
  refuseSummedTargets(function, found);
  return found;
}

} // namespace drywave::rewrite
