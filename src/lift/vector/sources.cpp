#include "lift/vector/alu.h"
#include "lift/vector/formulas.h"

namespace drywave::lift {

using Kind = isa::Operand::Kind;
using target::Generation;

VectorAlu::VectorAlu(Lifter& lifter, unsigned destinations)
    : lifter_(&lifter), destinations_(destinations), sources_(lifter.operandCount() - destinations),
      dpp_(Dpp::of(lifter)), mode_(lifter.builder()) {}

const isa::Operand& VectorAlu::sourceOperand(unsigned index) const {
  return lifter_->operand(isImplicit(index) ? 0 : destinations_ + index);
}

bool VectorAlu::modifierBit(std::string_view name, unsigned index, int64_t absent) {
  return (lifter_->modifier(name, absent) >> index & 1) != 0;
}

std::optional<VectorAlu::Part> VectorAlu::sdwaPart(std::string_view modifier) {
  std::string_view name = lifter_->word(modifier);
  if (name.empty())
    return std::nullopt;
  if (name == "DWORD")
    return Part{};
  unsigned width = name.starts_with("BYTE") ? 8 : 16;
  return Part{width * (name.back() - '0'), width};
}

U32 VectorAlu::sourceDword(unsigned index, unsigned dword, Reading reading) {
  sources_ = std::max(sources_, index + 1);
  if (isImplicit(index))
    return oldDestination(dword);
  const isa::Operand& operand = sourceOperand(index);
  // Only a float constant has a 16-bit form. An integer is extended to 32 bits, which op_sel can reach.
  if (operand.kind != Kind::InlineFloat)
    reading = Reading::B32;
  std::optional<U32> offset = lifter_->registerIndex(operand, index);
  U32 value = offset ? lifter_->readIndexed(operand, *offset, dword) : lifter_->read(operand, reading, dword);
  return dpp_ && index == 0 ? dpp_->fetch(value) : value;
}

U32 VectorAlu::sdwaSource(unsigned index, U32 whole) {
  std::optional<Part> part = index < 2 ? sdwaPart(index == 0 ? "src0_sel" : "src1_sel") : std::nullopt;
  if (!part || part->width == 32)
    return whole;
  return sourceOperand(index).sext ? as<U32>(field(as<I32>(whole), part->offset, part->width))
                                   : field(whole, part->offset, part->width);
}

bool VectorAlu::readsHighElement(unsigned index) {
  return element_ == Element::High ? modifierBit("op_sel_hi", index, -1) : modifierBit("op_sel", index);
}

/// The value is in the low half; the high half is unspecified.
U32 VectorAlu::source16(unsigned index, Reading reading) {
  U32 whole = sourceDword(index, 0, reading);
  const isa::Operand& operand = sourceOperand(index);
  if (element_ != Element::Unpacked) {
    // The packed accumulating forms have no op_sel, so from gfx11 on they repeat a constant by themselves.
    bool repeats = operand.kind == Kind::InlineFloat && lifter_->target().generation >= Generation::Gfx11 &&
                   lifter_->instruction().mnemonic.starts_with("v_pk_fmac");
    U32 pair = sdwaSource(index, whole);
    return readsHighElement(index) && !repeats ? pair >> 16 : pair;
  }
  bool highHalf = isImplicit(index) ? destinationIsHighHalf()
                                    : modifierBit("op_sel", index) || operand.half == isa::Operand::Half::High;
  return highHalf ? whole >> 16 : sdwaSource(index, whole);
}

U32 VectorAlu::source32(unsigned index) {
  if (element_ == Element::Unpacked)
    return sdwaSource(index, sourceDword(index));
  // Both elements of a constant are the same dword, and from gfx12 on so are those of a scalar register.
  const isa::Operand& operand = sourceOperand(index);
  bool isPair = operand.isVector() || (operand.kind < Kind::InlineInteger && operand.dwords == 2 &&
                                       lifter_->target().generation < Generation::Gfx12);
  return sourceDword(index, readsHighElement(index) && isPair ? 1 : 0);
}

U64 VectorAlu::source64(unsigned index, Reading reading) {
  if (sourceOperand(index).isVector())
    return pack(sourceDword(index, 0), sourceDword(index, 1));
  return lifter_->read64(sourceOperand(index), reading);
}

/// Integers take these modifiers in moves and selections, which may be carrying floats.
template <typename T>
T VectorAlu::withSign(T value, unsigned index) {
  const isa::Operand& operand = sourceOperand(index);
  bool negated = operand.neg;
  if (element_ != Element::Unpacked) {
    if (operand.neg || operand.abs)
      throw unsupported("neg or abs on a whole pair is not implemented");
    negated = modifierBit(element_ == Element::High ? "neg_hi" : "neg_lo", index);
  }
  if (operand.abs)
    value = abs(value);
  return negated ? -value : value;
}

template <typename T>
T VectorAlu::source(unsigned index) {
  if constexpr (std::same_as<T, Bool>) {
    return (isImplicit(index) ? lifter_->vcc() : lifter_->readMask(sourceOperand(index))).lane();
  } else if constexpr (std::same_as<T, Bf16>) {
    return withSign(fromBf16(source16(index, Reading::Bf16)), index);
  } else if constexpr (isHalfWord<T>) {
    F16 value = withSign(as<F16>(source16(index, std::same_as<T, F16> ? Reading::F16 : Reading::B32)), index);
    if constexpr (std::same_as<T, F16>)
      return value;
    else
      return field(as<ir::Int<ir::Type::B32, T::isSigned>>(value), 0, 16);
  } else if constexpr (T::type == ir::Type::B32) {
    return as<T>(withSign(as<F32>(source32(index)), index));
  } else {
    Reading reading = std::same_as<T, F64> ? Reading::F64 : std::same_as<T, I64> ? Reading::I64 : Reading::U64;
    return as<T>(withSign(as<F64>(source64(index, reading)), index));
  }
}

template <typename Half>
F32 VectorAlu::mixedSource(unsigned index) {
  if (!modifierBit("op_sel_hi", index)) {
    lifter_->modifier("op_sel"); // It has no meaning for an F32.
    return source<F32>(index);
  }
  if constexpr (std::same_as<Half, F16>)
    return convert<F32>(source<F16>(index));
  else
    return source<Half>(index);
}

template Bool VectorAlu::source(unsigned);
template U16 VectorAlu::source(unsigned);
template I16 VectorAlu::source(unsigned);
template U32 VectorAlu::source(unsigned);
template I32 VectorAlu::source(unsigned);
template U64 VectorAlu::source(unsigned);
template I64 VectorAlu::source(unsigned);
template Bf16 VectorAlu::source(unsigned);
template F16 VectorAlu::source(unsigned);
template F32 VectorAlu::source(unsigned);
template F64 VectorAlu::source(unsigned);
template F32 VectorAlu::mixedSource<F16>(unsigned);
template F32 VectorAlu::mixedSource<Bf16>(unsigned);

} // namespace drywave::lift
