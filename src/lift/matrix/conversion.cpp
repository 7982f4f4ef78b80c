// Conversions to and from floats of eight bits or fewer, and those that round at random.
//
// Each is the same pipeline: unpack some elements to F32, scale them by a power of two, round them, and pack them. A
// scale describes the small format, so widening multiplies by it and narrowing divides.
#include "lift/matrix/family.h"
#include "lift/matrix/narrow_floats.h"
#include "lift/matrix/spelling.h"
#include "lift/vector/alu.h"
#include "lift/vector/formulas.h"

namespace drywave::lift {
namespace {

using numerics::Element, numerics::encodingOf;

class Conversion {
public:
  // For example v_cvt_f32_fp8, v_cvt_scale_pk8_f16_fp4 or v_cvt_scalef32_sr_pk32_fp6_bf16.
  explicit Conversion(Lifter& lifter) : lifter_(&lifter), alu_(lifter), sources_(lifter.operandCount() - 1) {
    Spelling spelling(lifter);
    spelling.accept("v_cvt");
    scale_ = spelling.accept("scalef32") ? Scale::Exponent : spelling.accept("scale") ? Scale::Byte : Scale::None;
    stochastic_ = spelling.accept("sr");
    const unsigned interleaved = spelling.accept("2x") ? 2 : 1;
    count_ = spelling.accept("pk") ? interleaved * spelling.number().value_or(2) : 1;
    to_ = *spelling.element();
    from_ = *spelling.element();
    inputs_ = sources_ - (stochastic_ ? 1 : 0) - (scale_ == Scale::None ? 0 : 1);
    // gfx1250 uses the clamp bit to turn its F32 conversions into those of an unsigned format for block scales.
    Element& small = widens() ? from_ : to_;
    if (small == Element::Fp8 && isGfx1250() && alu_.clamps())
      small = Element::E5m3;
  }

  void lift() {
    const bool flushes = from_ == Element::F32 && lifter_->builder().mode(ir::Format::F32).flushInputs;
    const PlainArithmetic plain(lifter_->builder());
    const Dwords random = randomFractions();
    Dwords results;
    for (F32 number : numbers()) {
      const auto fraction = stochastic_ ? std::optional(random[results.size()]) : std::nullopt;
      results.push_back(encodeFloat(to_, scaled(flushes ? flush(number) : number), overflow(), fraction));
    }
    write(packElements(results, encodingOf(to_).bits));
  }

private:
  enum class Scale : uint8_t {
    None,
    Exponent, ///< The exponent field of the last source.
    Byte,     ///< A byte of the last source, perhaps in another lane.
  };

  bool widens() const { return encodingOf(to_).bits > encodingOf(from_).bits; }
  bool isGfx1250() const { return lifter_->target().generation == target::Generation::Gfx1250; }
  unsigned opSel() const { return static_cast<unsigned>(lifter_->modifier("op_sel", 0)); }

  Overflow overflow() const {
    if (!lifter_->state().fp16Overflow())
      return Overflow::Special;
    const bool keepsInfinity = encodingOf(to_).bits == 16 || (isGfx1250() && scale_ != Scale::None);
    return keepsInfinity ? Overflow::SaturateFinite : Overflow::Saturate;
  }

  /// A source of `bits` bits in all, moved down from its part of a register if it is less than one.
  Dwords sourceDwords(unsigned index, unsigned bits) {
    if (bits == 16)
      return {from_ == Element::Bf16 ? alu_.source<Bf16>(index).bits() >> 16 : halfSource(index)};
    if (bits == 8) {
      const int64_t byte = scale_ == Scale::None ? lifter_->modifier("byte_sel", 0) : opSel() & 3;
      return {alu_.source<U32>(index) >> (8 * byte)};
    }
    const isa::Operand& operand = lifter_->operand(1 + index);
    const uint32_t signs = widens() ? 0 : from_ == Element::F32 ? 0x8000'0000 : 0x8000'8000;
    Dwords dwords;
    for (unsigned dword = 0; dword < bits / 32; ++dword) {
      const U32 value = alu_.sourceDword(index, dword, readingOf(from_));
      dwords.push_back((value & (operand.abs ? ~signs : ~0U)) ^ (operand.neg ? signs : 0));
    }
    return dwords;
  }

  U32 halfSource(unsigned index) { return widens() ? alu_.source<U16>(index) : alu_.source<F16>(index).bits(); }

  /// Two inputs take turns.
  std::vector<F32> numbers() {
    const unsigned width = encodingOf(from_).bits;
    std::vector<F32> all(count_);
    for (unsigned input = 0; input < inputs_; ++input) {
      const Dwords dwords = sourceDwords(input, count_ / inputs_ * width);
      for (unsigned i = 0; i < count_ / inputs_; ++i)
        all[i * inputs_ + input] = decodeFloat(from_, packedElement(dwords, i, width));
    }
    return all;
  }

  /// One source seeds a shift register. On gfx1250 each of its states serves two elements of a packed conversion.
  Dwords randomFractions() {
    Dwords fractions;
    if (!stochastic_)
      return fractions;
    for (U32 state = alu_.sourceDword(inputs_); fractions.size() < count_; state = nextRandom(state)) {
      if (isGfx1250() && count_ > 1)
        fractions.insert(fractions.end(), {state << 16, state & 0xffff'0000U});
      else
        fractions.push_back(state);
    }
    return fractions;
  }

  static U32 nextRandom(U32 state) { return (state << 1) ^ select<U32>(as<I32>(state) < 0, 197, 0); }

  /// scale_sel picks the half of the wave that holds the scales, and a byte for each half that converts.
  U32 scaleByte() {
    const int64_t selection = lifter_->modifier("scale_sel", 0);
    const auto bit = [&](unsigned index) { return selection >> index & 1; };
    const U32 lane = ir::laneId(lifter_->builder()), upper = lane >> 4;
    const auto byteOf = [&](int64_t half, U32 byte) {
      return shuffle(alu_.sourceDword(1), (lane & 15) | (16 * half)) >> (byte * 8);
    };
    if (encodingOf(from_).bits < 8)
      return byteOf(bit(0), bit(2) != 0 ? bit(1) + 2 * upper : 2 * bit(1) + upper);
    if (bit(3) == 0)
      return byteOf(bit(0), lifter_->constant(2 * bit(1) + bit(2)));
    if (bit(2) != 0)
      throw invalidInput("scale_sel has a reserved value");
    return byteOf(bit(1), 2 * bit(1) + upper);
  }

  F32 scaled(F32 number) {
    if (scale_ == Scale::None)
      return number;
    const U32 field = scale_ == Scale::Byte ? scaleByte() : alu_.sourceDword(sources_ - 1) >> F32::fractionBits;
    // Modulo 256, this takes the reciprocal of every scale and leaves the NaN as it is.
    const F32 product = number * decodeFloat(Element::E8m0, widens() ? field : 254 - field);
    if (to_ == Element::F32 || overflow() != Overflow::SaturateFinite)
      return product;
    return select(isFinite(number) & (abs(product) == infinity), as<F32>(product.bits() - 1), product);
  }

  /// A result of less than a register leaves the rest of it alone.
  void write(const Dwords& dwords) {
    const unsigned bits = count_ * encodingOf(to_).bits;
    if (bits >= 32)
      return alu_.writeDwords(dwords);
    const bool highHalf = (opSel() >> sources_ & 1) != 0 || lifter_->operand(0).half == isa::Operand::Half::High;
    const int64_t offset = bits == 16 ? (highHalf ? 16 : 0) : 8 * lifter_->modifier("byte_sel", opSel() >> 2);
    const U32 kept = alu_.sourceDword(sources_) & ~(((1U << bits) - 1) << offset);
    alu_.writeDwords({{kept | (dwords[0] << offset)}});
  }

  Lifter* lifter_;
  VectorAlu alu_;
  unsigned sources_;
  unsigned inputs_ = 0; ///< The sources that hold elements. A seed and a scale follow them.
  unsigned count_ = 0;
  Element to_{}, from_{};
  Scale scale_ = Scale::None;
  bool stochastic_ = false;
};

void liftConversion(Lifter& lifter) { Conversion(lifter).lift(); }

} // namespace

void addSmallFloatConversions(Table& table) {
  for (const char* pattern : {
           "v_cvt_{,pk_}{f32,f16}_{fp8,bf8}",
           "v_cvt_pk_{fp8,bf8}_{f32,f16}",
           "v_cvt_scalef32_{f32,f16}_{fp8,bf8}",
           "v_cvt_{scalef32_pk,scale_pk8}_{f32,f16,bf16}_{fp8,bf8,fp4}",
           "v_cvt_{scalef32_pk32,scale_pk16}_{f32,f16,bf16}_{fp6,bf6}",
           "v_cvt_scalef32_{pk,pk8}_{fp8,bf8,fp4}_{f32,f16,bf16}",
           "v_cvt_scalef32_{pk16,pk32}_{fp6,bf6}_{f16,bf16}",
           "v_cvt_scalef32_{pk16,2xpk16}_{fp6,bf6}_f32",
       })
    addEach(table, pattern, liftConversion);
  // The manuals leave open how the random bits line up with a denormal result, and with a 16-bit one.
  for (const char* pattern : {
           "v_cvt_sr_{fp8,bf8}_{f32,f16}",
           "v_cvt_sr_{,pk_}{f16,bf16}_f32",
           "v_cvt_scalef32_sr_{fp8,bf8,pk_fp4,pk8_fp8,pk8_bf8,pk8_fp4}_{f32,f16,bf16}",
           "v_cvt_scalef32_sr_{pk16,pk32}_{fp6,bf6}_{f32,f16,bf16}",
       })
    addEach(table, pattern, liftConversion, Fidelity::Approximate);
}

} // namespace drywave::lift
