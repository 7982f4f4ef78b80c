#include "rewrite/translate/alu.h"

#include <bit>

namespace drywave::rewrite {

using Kind = isa::Operand::Kind;

Value valueOf(Expansion& x, const isa::Operand& operand, numerics::Element element, unsigned dword) {
  using enum numerics::Element;
  if (operand.kind == Kind::InlineFloat) {
    const auto number = std::bit_cast<double>(operand.value);
    return element == F16 ? numerics::encode(F16, number) : numerics::encode(F32, number) >> (element == Bf16 ? 16 : 0);
  }
  if (operand.kind == Kind::InlineInteger || operand.kind == Kind::Literal)
    return static_cast<uint32_t>(operand.value);
  const bool isSpecial = operand.kind == Kind::Special;
  if (isSpecial && operand.special == isa::Special::Null)
    return 0;
  const isa::Registers registers = isa::Registers::of(operand, x.patch().waveSize());
  // Expansions change EXEC and SCC, and so what depends on them.
  if (isSpecial && (registers.empty() || registers.first > isa::M0 || operand.special == isa::Special::Vccz))
    throw x.refusal("one of its operands is neither a plain register nor a constant");
  return x.read(registers, dword);
}

Value Alu::bits(unsigned index, Element element, unsigned dword) {
  Value value = valueOf(x_, x_.operand(index < sources() ? index + 1 : 0), element, dword);
  if (index == 0 && x_.modifier("row_mask", -1) != -1) {
    const std::string control = x_.modifiers({"quad_perm", "row_shl", "row_shr", "row_ror", "wave_shl", "wave_shr",
                                              "wave_rol", "wave_ror", "row_mirror", "row_half_mirror", "row_bcast",
                                              "row_newbcast", "row_mask", "bank_mask", "bound_ctrl"});
    // Where a lane takes part, it gets a zero: from another lane, or for a lane that is not there.
    const Value zero = x_.inVgpr(0);
    Value moved = x_.inVgpr(0);
    skipped_ = x_.inVgpr(1);
    x_.emit("v_mov_b32_dpp {}, {}{}", skipped_->place, zero.place, control);
    x_.emit("v_mov_b32_dpp {}, {}{}", moved.place, value.place, control);
    return moved;
  }
  const std::string_view name = index == 0 ? "src0_sel" : "src1_sel";
  const isa::Modifier* selection = index < std::min(sources(), 2U) ? findModifier(x_.instruction(), {name}) : nullptr;
  if (selection == nullptr)
    return value;
  x_.modifier(name);
  if (selection->word == "DWORD")
    return value;
  const unsigned width = selection->word.starts_with("BYTE") ? 8 : 16;
  return x_.compute(x_.operand(index + 1).sext ? "v_bfe_i32" : "v_bfe_u32", std::move(value),
                    width * (selection->word.back() - '0'), width);
}

Value Alu::withSign(Value value, unsigned index, uint32_t signs) {
  if (index == sources())
    return value;
  const isa::Operand& operand = x_.operand(index + 1);
  return (std::move(value) & (operand.abs ? ~signs : ~0U)) ^ (operand.neg ? signs : 0);
}

Value Alu::half(unsigned index, Element element) {
  return withSign(bits(index, element) >> (bit("op_sel", index) ? 16 : 0), index, 0x8000);
}

Value Alu::packedHalf(unsigned index, bool high, Element element) {
  const bool fromHigh = high ? bit("op_sel_hi", index, -1) : bit("op_sel", index);
  return (bits(index, element) >> (fromHigh ? 16 : 0)) ^ (bit(high ? "neg_hi" : "neg_lo", index) ? 0x8000 : 0);
}

void Alu::write(Value result) {
  const isa::Registers destination = x_.registers(0);
  if (skipped_)
    result = x_.select({"eq_u32", *skipped_, 0}, std::move(result), x_.read(destination));
  if (const std::string placing = x_.modifiers({"dst_sel", "dst_unused"}); !placing.empty())
    x_.emit("v_mov_b32_sdwa {}, {}{}", destination, x_.inVgpr(std::move(result)).place, placing);
  else
    x_.write(destination, std::move(result));
}

void Alu::writeSingle(Value result) {
  if (const std::string modifiers = outputModifiers(); !modifiers.empty())
    result = x_.compute("v_max_f32" + modifiers, result, result);
  write(std::move(result));
}

void Alu::writePart(Value result, unsigned offset, unsigned width) {
  write(x_.compute("v_bfi_b32", ((1U << width) - 1) << offset, std::move(result) << offset, x_.read(x_.registers(0))));
}

} // namespace drywave::rewrite
