// The effects of instructions come from rules about their text, and their meanings from the lifter. The two must agree.
#include "isa/catalog.h"
#include "isa/effects.h"
#include "lift/lifter.h"

#include <gtest/gtest.h>

#include <set>

namespace drywave::isa {
namespace {

using Numbers = std::set<unsigned>;

struct Accesses {
  Numbers reads, writes, updates;
};

/// The catalog's samples name the same registers over and over.
Instruction withDistinctRegisters(Instruction instruction, unsigned firstPlace = 0) {
  unsigned vectors = firstPlace, scalars = firstPlace;
  for (Operand& operand : instruction.operands) {
    unsigned& next = operand.isVector() ? vectors : scalars;
    if (operand.isVector() || operand.kind == Operand::Kind::Sgpr)
      operand.index = std::exchange(next, next + (operand.dwords + 3) / 4 * 4);
  }
  if (instruction.partner)
    instruction.partner = std::make_shared<Instruction>(withDistinctRegisters(*instruction.partner, 32));
  return instruction;
}

/// Empty when the lifter refuses it, or indexes a register.
std::optional<Accesses> liftedAccesses(const Instruction& instruction, const target::Target& target) try {
  const unsigned waveSize = target.defaultWaveSize();
  const lift::Machine machine{
      &target, {.waveSize = waveSize, .sgprs = target.resources.maxSgprs, .vgprs = 256, .accVgprs = 256}};
  ir::Region region{.waveSize = waveSize, .blocks = {{}}};
  ir::Builder builder(region);
  lift::Lifter(builder, machine, {.mode = 0x3f0}).lift(instruction);

  Accesses accesses;
  for (ir::Value value = 0; value < region.size(); ++value) {
    const ir::Node& node = region[value];
    if (node.op != ir::Op::GetRegister && node.op != ir::Op::SetRegister)
      continue;
    const auto [file, number, reach] = node.as<ir::Register>();
    if (reach != 0)
      return std::nullopt;
    Numbers& numbers = node.op == ir::Op::GetRegister ? accesses.reads : accesses.writes;
    if (file == ir::Register::File::Vector)
      numbers.insert(number < 256 ? Vgpr0 + number : AccVgpr0 + number - 256);
    else if (number <= ir::Register::M0)
      numbers.insert(number);
    else if (number == ir::Register::Scc || number == ir::Register::Exec)
      numbers.insert(number == ir::Register::Scc ? Scc : ExecLow);
  }
  return accesses;
} catch (const Error&) {
  return std::nullopt;
}

Accesses statedAccesses(const Instruction& instruction, const target::Target& target) {
  Accesses accesses;
  for (const Use& use : effectsOf(instruction, target, target.defaultWaveSize()).uses)
    for (unsigned number = use.registers.first; number < use.registers.end(); ++number)
      if (use.registers.isVector() || number <= ExecLow)
        (use.role == Update ? accesses.updates : use.role == Result ? accesses.writes : accesses.reads).insert(number);
  return accesses;
}

class Effect : public testing::TestWithParam<const char*> {};

TEST_P(Effect, AgreesWithTheLifter) {
  const target::Target& target = *target::findTarget(GetParam());
  unsigned compared = 0;
  for (const CatalogEntry& entry : catalogOf(target)) {
    const Instruction instruction = withDistinctRegisters(entry.sample);
    const Accesses stated = statedAccesses(instruction, target);
    const std::optional<Accesses> lifted = liftedAccesses(instruction, target);
    if (!lifted || (instruction.encoding == Encoding::Image && target.generation == target::Generation::Gfx9))
      continue;
    ++compared;
    const auto butUpdates = [&](Numbers numbers) {
      std::erase_if(numbers, [&](unsigned number) { return stated.updates.contains(number); });
      return numbers;
    };
    EXPECT_EQ(stated.writes, butUpdates(lifted->writes)) << instruction.text;
    // The lifter reads a vector result for its inactive lanes, and skips the sources that change nothing here.
    Numbers unstated = butUpdates(lifted->reads);
    std::erase_if(unstated, [&](unsigned number) {
      return stated.reads.contains(number) || (number >= Vgpr0 && stated.writes.contains(number));
    });
    EXPECT_EQ(unstated, Numbers()) << instruction.text;
  }
  EXPECT_GT(compared, 1000U);
}

INSTANTIATE_TEST_SUITE_P(Targets, Effect,
                         testing::Values("gfx90a", "gfx950", "gfx1030", "gfx1151", "gfx1201", "gfx1250"),
                         [](const auto& info) { return std::string(info.param); });

} // namespace
} // namespace drywave::isa
