// The operands of a vector ALU instruction that is being replaced, with its modifiers made explicit.
#pragma once

#include "numerics/element.h"
#include "rewrite/translate/expansion.h"

namespace drywave::rewrite {

inline constexpr uint32_t signBit = 0x8000'0000, infinityBits = 0x7f80'0000, nanBits = 0x7fc0'0000;

/// The dword of an operand, before any modifier. `element` says which bits a float constant stands for.
Value valueOf(Expansion& x, const isa::Operand& operand, numerics::Element element = numerics::Element::F32,
              unsigned dword = 0);

/// One step of the linear-feedback shift register that gfx950 takes random bits from.
Value stepShiftRegister(Expansion& x, const Value& state);

/// Sources are numbered from zero. The one after the last is the destination, as an accumulator.
class Alu {
public:
  using Element = numerics::Element;

  explicit Alu(Expansion& x) : x_(x) {}

  unsigned sources() const { return static_cast<unsigned>(x_.instruction().operands.size()) - 1; }
  /// Bit `index` of a modifier such as op_sel.
  bool bit(std::string_view modifier, unsigned index, int64_t absent = 0) {
    return (x_.modifier(modifier, absent) >> index & 1) != 0;
  }

  /// After DPP and SDWA.
  Value bits(unsigned index, Element element = Element::F32, unsigned dword = 0);
  /// `value` after the source's abs and neg, which act on `signs`.
  Value withSign(Value value, unsigned index, uint32_t signs);
  Value single(unsigned index) { return withSign(bits(index), index, signBit); }
  /// A 16-bit source in the low half. The high half is arbitrary.
  Value half(unsigned index, Element element = Element::F32);
  /// One of the two halves of a packed instruction's source, in the same way.
  Value packedHalf(unsigned index, bool high, Element element);

  /// The text of clamp and omod.
  std::string outputModifiers() { return x_.modifiers({"clamp", "mul", "div"}); }
  /// Where DPP and SDWA say.
  void write(Value result);
  void writeSingle(Value result);
  /// Writes `width` bits, and keeps the others.
  void writePart(Value result, unsigned offset, unsigned width);
  void writeHalf(Value result) { writePart(std::move(result), bit("op_sel", sources()) ? 16 : 0, 16); }

private:
  Expansion& x_;
  std::optional<Value> skipped_; ///< Not zero in the lanes that DPP leaves alone.
};

} // namespace drywave::rewrite
