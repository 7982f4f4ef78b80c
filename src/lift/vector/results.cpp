#include "lift/vector/alu.h"
#include "lift/vector/formulas.h"

namespace drywave::lift {
namespace {

using target::Generation;

/// Before gfx12, hardware ignores omod in IEEE mode and where results may be denormal.
bool obeysOutputModifier(const Lifter& lifter, ir::Format format) {
  bool keepsDenormals = (lifter.state().mode >> (format == ir::Format::F32 ? 5 : 7) & 1) != 0;
  return lifter.target().generation >= Generation::Gfx12 || (!lifter.state().ieee() && !keepsDenormals);
}

} // namespace

template <typename F>
F VectorAlu::withOutputModifier(F result) {
  double factor = double(lifter_->modifier("mul", 1)) / double(lifter_->modifier("div", 1));
  if (factor == 1 || !obeysOutputModifier(*lifter_, F::format))
    return result;
  F scaled = flush(result * factor);
  return select(scaled == 0, 0, scaled);
}

template <typename F>
F VectorAlu::withClamp(F result) {
  if (!clamps())
    return result;
  bool nanBecomesZero = lifter_->target().generation >= Generation::Gfx12 || lifter_->state().dx10Clamp();
  return nanBecomesZero ? clamp(result, 0, 1) : select(isNan(result), result, clamp(result, 0, 1));
}

template <typename T>
auto VectorAlu::finish(T result) {
  if constexpr (std::same_as<T, U16>) {
    return clamps() ? min(result, 0xffff) : U32(result);
  } else if constexpr (std::same_as<T, I16>) {
    return as<U32>(clamps() ? clamp<I32>(result, -0x8000, 0x7fff) : I32(result));
  } else if constexpr (std::same_as<T, Bf16>) {
    return toBf16(withClamp<F32>(withOutputModifier<F32>(result)));
  } else if constexpr (requires { T::format; }) {
    return withClamp(withOutputModifier(result)).bits();
  } else {
    return as<ir::Int<T::type, false>>(result);
  }
}

U32 VectorAlu::oldDestination(unsigned dword) {
  const isa::Operand& operand = lifter_->operand(0);
  std::optional<U32> offset = lifter_->registerIndex(operand, Lifter::destinationRole);
  return offset ? lifter_->readIndexed(operand, *offset, dword) : lifter_->read(operand, Reading::B32, dword);
}

void VectorAlu::writeDwords(std::span<const U32> dwords) {
  const isa::Operand& operand = lifter_->operand(0);
  std::optional<U32> offset = lifter_->registerIndex(operand, Lifter::destinationRole);
  if (!offset)
    return lifter_->write(operand, dwords, dpp_ ? std::optional(dpp_->lanes()) : std::nullopt);
  for (unsigned i = 0; i < dwords.size(); ++i)
    lifter_->writeIndexed(operand, *offset, dpp_ ? select(lanes().lane(), dwords[i], oldDestination(i)) : dwords[i], i);
}

/// The destination with `part` replaced by the low bits of `bits`.
U32 VectorAlu::merged(U32 bits, Part part) {
  uint32_t ones = (1U << part.width) - 1;
  return (oldDestination() & ~(ones << part.offset)) | ((bits & ones) << part.offset);
}

void VectorAlu::write32(U32 bits) {
  std::string_view unused = lifter_->word("dst_unused");
  if (std::optional<Part> part = sdwaPart("dst_sel"); part && part->width < 32) {
    if (unused == "UNUSED_PRESERVE")
      bits = merged(bits, *part);
    else if (unused == "UNUSED_SEXT")
      bits = as<U32>(field(as<I32>(bits), 0, part->width)) << part->offset;
    else
      bits = field(bits, 0, part->width) << part->offset;
  }
  writeDwords({&bits, 1});
}

bool VectorAlu::destinationIsHighHalf() {
  return modifierBit("op_sel", sources_) || lifter_->operand(0).half == isa::Operand::Half::High;
}

/// GFX9 clears the high half in the instructions that it inherited. It keeps it in those with three sources, whose old
/// forms it renamed to legacy, and in the two signed additions that it introduced.
bool VectorAlu::keepsOtherHalf() const {
  if (lifter_->target().generation != Generation::Gfx9)
    return lifter_->operand(0).isVector();
  std::string_view mnemonic = lifter_->instruction().mnemonic;
  return (sources_ == 3 && !mnemonic.contains("legacy")) || mnemonic == "v_add_i16" || mnemonic == "v_sub_i16";
}

void VectorAlu::write16(U32 bits) {
  if (destinationIsHighHalf())
    write32(merged(bits, {16, 16}));
  else if (keepsOtherHalf() && !sdwaPart("dst_sel"))
    write32(merged(bits, {0, 16}));
  else
    write32(bits & 0xffff);
}

template <typename T>
void VectorAlu::write(T result) {
  if constexpr (isHalfWord<T>)
    write16(finish(result));
  else if constexpr (T::type == ir::Type::B32)
    write32(finish(result));
  else {
    U64 bits = finish(result);
    writeDwords({{low(bits), high(bits)}});
  }
}

template <typename T>
void VectorAlu::writePair(T lowResult, T highResult) {
  if constexpr (isHalfWord<T>)
    write32(packHalves(finish(lowResult), finish(highResult)));
  else
    writeDwords({{finish(lowResult), finish(highResult)}});
}

template <typename T>
void VectorAlu::writeHalf(T result, bool highHalf) {
  write32(merged(finish(result), {highHalf ? 16U : 0U, 16}));
}

template void VectorAlu::write(U16);
template void VectorAlu::write(I16);
template void VectorAlu::write(U32);
template void VectorAlu::write(I32);
template void VectorAlu::write(U64);
template void VectorAlu::write(I64);
template void VectorAlu::write(Bf16);
template void VectorAlu::write(F16);
template void VectorAlu::write(F32);
template void VectorAlu::write(F64);
template void VectorAlu::writePair(U16, U16);
template void VectorAlu::writePair(I16, I16);
template void VectorAlu::writePair(Bf16, Bf16);
template void VectorAlu::writePair(F16, F16);
template void VectorAlu::writePair(F32, F32);
template void VectorAlu::writeHalf(Bf16, bool);
template void VectorAlu::writeHalf(F16, bool);

} // namespace drywave::lift
