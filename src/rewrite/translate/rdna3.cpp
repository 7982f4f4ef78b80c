// What RDNA 3.5 can do and RDNA 3 cannot.
#include "rewrite/translate/alu.h"
#include "rewrite/translate/rules.h"
#include "support/text.h"
#include "target/errata.h"

namespace drywave::rewrite {
namespace {

using numerics::Element;

/// Scalar floats give what their vector namesakes give.
void inVectorUnit(Expansion& x) {
  const std::vector<std::string> words = split(x.mnemonic(), '_');
  const bool compares = words[1] == "cmp", fromHalves = words.back() == "f16", fromHigh = words[2] == "hi";
  const bool toHalf = words[1] == "cvt" ? words[2] == "f16" : fromHalves;
  std::vector<isa::Operand> sources(x.instruction().operands.begin() + (compares ? 0 : 1),
                                    x.instruction().operands.end());
  if (words[1] == "fmac")
    sources.push_back(x.operand(0));
  const std::string mnemonic = words[1].starts_with("fma") ? "v_fma_" + words.back()
                               : fromHigh                  ? "v_cvt_f32_f16"
                                                           : "v" + std::string(x.mnemonic().substr(1));
  if (!compares && x.registers(0).first >= isa::ExecLow)
    throw x.refusal("it writes a float to EXEC");

  x.inAllLanes([&](isa::Registers /*exec*/) {
    Values kept;
    std::string operands;
    for (const isa::Operand& source : sources) {
      kept.push_back(x.inVgpr(valueOf(x, source, fromHalves && !fromHigh ? Element::F16 : Element::F32)));
      operands += fmt::format(", {}{}", kept.back().place, fromHigh ? ".h" : fromHalves ? ".l" : "");
    }
    if (compares) {
      const isa::Registers holds = x.patch().laneMask();
      x.emit("{}_e64 {}{}\ns_cmp_lg_u32 {}, 0", mnemonic, holds, operands, part(holds, 0));
      return;
    }
    const Value result = toHalf ? x.inVgpr(0) : x.temporary();
    x.emit("{}_e64 {}{}{}", mnemonic, result.place, toHalf ? ".l" : "", operands);
    x.emit("v_readfirstlane_b32 {}, {}", x.operandTexts()[0], result.place);
  });
}

/// After the results.
size_t firstSourceOf(const isa::Instruction& instruction) {
  const std::string_view mnemonic = instruction.mnemonic;
  return mnemonic.starts_with("v_cmpx") ? 0 : isa::containsAny(mnemonic, {"_co_", "64_u32", "64_i32"}) ? 2 : 1;
}

bool isDppWithScalar(const isa::Instruction& instruction) {
  const size_t second = firstSourceOf(instruction) + 1;
  return isa::findModifier(instruction, {"row_mask", "dpp8"}) != nullptr && second < instruction.operands.size() &&
         !instruction.operands[second].isVector() && !instruction.mnemonic.starts_with("v_movrel");
}

void withSecondSourceInVgpr(Expansion& x) {
  const size_t second = firstSourceOf(x.instruction()) + 1;
  const isa::Operand& operand = x.operand(second);
  const bool isHalf = x.operand(second - 1).half != isa::Operand::Half::Whole;
  const Value copy =
      x.inVgpr(valueOf(x, operand, isHalf || x.mnemonic().ends_with("_f16") ? Element::F16 : Element::F32));
  const std::string_view bars = operand.abs ? "|" : "";
  const bool isHigh = (isa::modifierOr(x.instruction(), "op_sel", 0) & 2) != 0;
  std::vector<std::string> operands = x.operandTexts();
  operands[second] = fmt::format("{0}{1}{2}{3}{1}", operand.neg ? "-" : "", bars, copy.place,
                                 !isHalf  ? ""
                                 : isHigh ? ".h"
                                          : ".l");
  x.emit("{} {}{}", split(x.instruction().text, ' ')[0], join(operands), x.otherModifiers());
}

bool overwritesSource(const isa::Instruction& instruction) {
  const isa::Registers result = isa::Registers::of(instruction.operands[0], 32);
  return std::ranges::any_of(std::span(instruction.operands).subspan(2), [&](const isa::Operand& source) {
    return isa::Registers::of(source, 32).overlaps(result);
  });
}

void throughTemporary(Expansion& x) {
  const isa::Registers result = x.patch().vgprs(2);
  std::vector<std::string> operands = x.operandTexts();
  operands[0] = result.str();
  x.emit("{} {}{}", x.mnemonic(), join(operands), x.otherModifiers());
  x.writeAll(x.registers(0), x.readAll(result));
}

} // namespace

void addRdna3(Rules& rules) {
  if (!target::isRdna35(rules.from) || target::isRdna35(rules.to))
    return;
  rules.add("s_*_{f16,f32}", inVectorUnit);
  rules.add("s_cvt_f32_{i32,u32}", inVectorUnit);
  // On RDNA 3, the first half of the result can take the place of a source that the second half still needs.
  rules.add("v_mad_{u64_u32,i64_i32}", throughTemporary, overwritesSource);
  rules.add("v_*", withSecondSourceInVgpr, isDppWithScalar);
}

} // namespace drywave::rewrite
