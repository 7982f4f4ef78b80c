// Dot products of the two, four or eight elements that a lane packs into a dword, added to an accumulator.
#include "lift/matrix/family.h"
#include "lift/matrix/narrow_floats.h"
#include "lift/matrix/spelling.h"
#include "lift/vector/alu.h"
#include "lift/vector/formulas.h"

namespace drywave::lift {
namespace {

using numerics::Element;

class Dot {
public:
  // For example v_dot2c_f32_f16, v_dot4_i32_iu8 or v_dual_dot2acc_f32_bf16.
  explicit Dot(Lifter& lifter) : lifter_(&lifter), alu_(lifter), spelling_(lifter) {
    if (!spelling_.accept("v_dual_dot"))
      spelling_.accept("v_dot");
    count_ = *spelling_.number();
    inPlace_ = spelling_.accept("c") || spelling_.accept("acc");
  }

  void lift() {
    if (spelling_.accept("u32"))
      addIntegers<U32, U64>(false, false);
    else if (!spelling_.accept("i32"))
      addFloats();
    else if (spelling_.accept("iu"))
      addIntegers<I32, I64>(bit("neg_lo", 0), bit("neg_lo", 1));
    else
      addIntegers<I32, I64>(true, true);
  }

private:
  bool bit(std::string_view modifier, unsigned index, int64_t absent = 0) {
    return (lifter_->modifier(modifier, absent) >> index & 1) != 0;
  }

  /// A source with its halves as op_sel and op_sel_hi arrange them.
  U32 factors(unsigned index, Reading reading = Reading::B32) {
    const U32 whole = alu_.sourceDword(index, 0, reading);
    const bool swapsLow = bit("op_sel", index), keepsHigh = bit("op_sel_hi", index, -1);
    return !swapsLow && keepsHigh ? whole : packHalves(whole >> (swapsLow ? 16 : 0), whole >> (keepsHigh ? 16 : 0));
  }

  template <typename Sum, typename WideSum>
  void addIntegers(bool signedA, bool signedB) {
    const unsigned width = 32 / count_;
    const U32 a = factors(0), b = factors(1);
    const auto element = [&](U32 packed, bool isSigned, unsigned i) {
      return isSigned ? as<Sum>(field(as<I32>(packed), i * width, width)) : as<Sum>(field(packed, i * width, width));
    };
    const auto total = [&](auto extend) {
      auto sum = extend(as<Sum>(alu_.sourceDword(2)));
      for (unsigned i = 0; i < count_; ++i)
        sum = sum + extend(element(a, signedA, i) * element(b, signedB, i));
      return sum;
    };
    if (!alu_.clamps())
      return alu_.write(total([](Sum x) { return x; }));
    using Limits = std::numeric_limits<std::conditional_t<Sum::isSigned, int32_t, uint32_t>>;
    alu_.write(low(as<U64>(clamp<WideSum>(total([](Sum x) { return widen(x); }), Limits::min(), Limits::max()))));
  }

  /// Only the packed encoding has modifiers for each half. In the others, from gfx11 on, a constant fills both.
  U32 floatFactors(unsigned index, Element element, bool packedEncoding) {
    if (count_ == 4)
      return alu_.sourceDword(index);
    const isa::Operand& operand = lifter_->operand(1 + index);
    U32 bits = factors(index, readingOf(element));
    if (operand.kind == isa::Operand::Kind::InlineFloat && (!packedEncoding || element == Element::Bf16) &&
        lifter_->target().generation >= target::Generation::Gfx11) {
      const U32 half = alu_.sourceDword(index, 0, readingOf(element));
      bits = packHalves(half, half);
    }
    // The accumulating forms become packed ones inside the hardware, with abs in the place of neg_hi.
    if (!packedEncoding && !inPlace_)
      return (bits & (operand.abs ? 0x7fff'7fffU : ~0U)) ^ (operand.neg ? 0x8000'8000U : 0);
    return bits ^ (bit("neg_lo", index) || operand.neg ? 0x8000U : 0) ^
           (bit("neg_hi", index) || operand.abs ? 0x8000'0000U : 0);
  }

  F32 floatAddend(Element result) {
    if (result != Element::F32)
      return result == Element::F16 ? convert<F32>(alu_.source<F16>(2)) : alu_.source<Bf16>(2);
    const F32 addend = as<F32>(alu_.sourceDword(2));
    const F32 magnitude = bit("neg_hi", 2) ? abs(addend) : addend;
    return bit("neg_lo", 2) ? -magnitude : magnitude;
  }

  void addFloats() {
    const Element result = *spelling_.element(), first = *spelling_.element();
    const Element second = spelling_.element().value_or(first);
    const bool packedEncoding = result == Element::F32 && !inPlace_;
    const bool flushes = result == Element::Bf16 || lifter_->target().matrixUnit == target::MatrixUnit::Cdna2;
    const PlainArithmetic plain(lifter_->builder());
    alu_.mode().flushDenormals(ir::Format::F32, flushes);

    const U32 a = floatFactors(0, first, packedEncoding), b = floatFactors(1, second, packedEncoding);
    const auto element = [&](Element kind, U32 packed, unsigned i) {
      const U32 bits = packed >> (32 / count_ * i);
      return decodeFloat(kind, flushes && kind == Element::F16 ? flush(as<F16>(bits)).bits() : bits);
    };
    F32 sum = floatAddend(result);
    for (unsigned i = 0; i < count_; ++i)
      sum = fma(element(first, a, i), element(second, b, i), sum);

    if (result == Element::F32)
      return alu_.write(sum);
    const Overflow overflow = lifter_->state().fp16Overflow() ? Overflow::SaturateFinite : Overflow::Special;
    alu_.write(U16(encodeFloat(result, sum, overflow)));
  }

  Lifter* lifter_;
  VectorAlu alu_;
  Spelling spelling_;
  unsigned count_ = 0;
  bool inPlace_ = false; ///< The destination is the accumulator.
};

void liftDot(Lifter& lifter) { Dot(lifter).lift(); }

} // namespace

void addDotProducts(Table& table) {
  for (const char* pattern : {"v_dot2{_i32_i,c_i32_i,_u32_u}16", "v_dot4{_i32_i,c_i32_i,_i32_iu,_u32_u}8",
                              "v_dot8{_i32_i,c_i32_i,_i32_iu,_u32_u}4"})
    addEach(table, pattern, liftDot);
  // Nothing published says where hardware rounds within these.
  for (const char* pattern : {"v_dot2{,c}_f32_{f16,bf16}", "v_{dot2acc_f32_f16,dual_dot2acc_f32_bf16}",
                              "v_dot2_{f16_f16,bf16_bf16}", "v_dot4_f32_{fp8,bf8}_{fp8,bf8}"})
    addEach(table, pattern, liftDot, Fidelity::Approximate);
}

} // namespace drywave::lift
