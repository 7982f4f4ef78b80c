// Conversions between floats. Those of small floats all go the same way: to f32, through a scale, and to the result.
#include "rewrite/translate/rules.h"
#include "rewrite/translate/small_floats.h"
#include "support/text.h"

namespace drywave::rewrite {
namespace {

using numerics::Element, numerics::encodingOf;

class Conversion {
public:
  // For example v_cvt_f32_fp8 or v_cvt_scalef32_sr_pk32_fp6_bf16.
  explicit Conversion(Expansion& x) : x_(x), alu_(x) {
    const std::string_view name = x.mnemonic();
    const std::vector<std::string> words = split(name, '_');
    from_ = elementNamed(words.back(), x.source());
    to_ = elementNamed(words[words.size() - 2], x.source());
    count_ = isa::containsAny(name, {"pk32", "2xpk16"}) ? 32 : name.contains("_pk_") ? 2 : 1;
    const bool scaled = name.contains("scalef32"), stochastic = name.contains("_sr_");

    // An f32 source is flushed if MODE says so, and nothing else is.
    if (from_ != Element::F32)
      scaled ? x.require({roundToNearest, keepF32Denormals, keepF16Denormals}) : x.require({keepF16Denormals});
    const unsigned inputs = alu_.sources() - (scaled ? 1 : 0) - (stochastic ? 1 : 0);
    for (unsigned input = 0; input < inputs; ++input)
      inputs_.push_back(readInput(input, count_ / inputs * encodingOf(from_).bits, scaled));
    if (stochastic)
      random_ = kept(alu_.bits(inputs));
    if (scaled)
      readScale(x.field(alu_.bits(alu_.sources() - 1), 23, 8));
    if (to_ != Element::F32)
      saturates_ = x.fp16Overflow();
  }

  void expand() {
    const unsigned width = encodingOf(to_).bits, bits = count_ * width;
    Value packed;
    for (unsigned index = 0; index < count_; ++index) {
      Value element = encoded(scaled(number(index)));
      const unsigned shift = index * width % 32, end = shift + width;
      Value rest = end > 32 ? element >> (32 - shift) : 0;
      packed = shift == 0 ? std::move(element) : x_.compute("v_lshl_or_b32", std::move(element), shift, packed);
      if (bits > 32 && end >= 32)
        x_.write(part(x_.registers(0), index * width / 32), std::exchange(packed, std::move(rest)));
      if (random_ && index + 1 < count_)
        random_ = stepShiftRegister(x_, *random_);
    }
    if (bits == 32)
      alu_.write(std::move(packed));
    else if (bits == 16)
      alu_.writeHalf(std::move(packed));
    else if (bits == 8)
      alu_.writePart(std::move(packed), 8 * (x_.modifier("op_sel") >> 2), 8);
  }

private:
  bool widens() const { return encodingOf(to_).bits > encodingOf(from_).bits; }

  /// The results go to their registers one by one, so a source that is among those needs a copy.
  Value kept(const Value& value) {
    const isa::Registers destination = x_.registers(0);
    return destination.count > 1 && value.place.overlaps(destination) ? x_.compute("v_mov_b32", value) : value;
  }

  Values readInput(unsigned index, unsigned bits, bool scaled) {
    if (bits == 8)
      return {kept(alu_.bits(index) >> (scaled ? 8 * (x_.modifier("op_sel") & 3) : 0))};
    if (bits == 16)
      return {kept(alu_.half(index, from_))};
    const uint32_t signs = widens() ? 0 : from_ == Element::F32 ? signBit : signBit | 0x8000;
    Values dwords;
    for (unsigned dword = 0; dword < bits / 32; ++dword)
      dwords.push_back(kept(alu_.withSign(alu_.bits(index, from_, dword), index, signs)));
    return dwords;
  }

  /// A scale describes the small format, so widening multiplies by it and narrowing divides.
  void readScale(const Value& field) {
    exponent_ = widens() ? field - 127 : 127 - field;
    oneOrNan_ = x_.select({"eq_u32", field, 255}, nanBits, 0x3f80'0000);
  }

  /// Two inputs take turns.
  Value number(unsigned index) {
    const Values& dwords = inputs_[index % inputs_.size()];
    const unsigned at = index / inputs_.size();
    switch (from_) {
    case Element::F32:
      return dwords[at];
    case Element::Bf16:
      return at % 2 == 0 ? dwords[at / 2] << 16 : dwords[at / 2] & 0xffff'0000;
    case Element::F16:
      return x_.compute("v_cvt_f32_f16", x_.inVgpr(dwords[at / 2] >> (at % 2 * 16)));
    default:
      return x_.compute("v_cvt_f32_f16", x_.inVgpr(widenPair(x_, from_, dwords, at, at)));
    }
  }

  Value scaled(const Value& number) {
    if (!exponent_)
      return number;
    Value product = x_.compute("v_mul_f32", oneOrNan_, x_.compute("v_ldexp_f32", number, *exponent_));
    if (encodingOf(to_).bits != 16 || saturates_.is(0))
      return product;
    // Only a true infinity escapes saturation.
    const Value finite = x_.select({"eq_u32", product & ~signBit, infinityBits}, product - saturates_, product);
    return x_.select({"eq_u32", number & ~signBit, infinityBits}, product, finite);
  }

  Value encoded(Value number) {
    if (to_ == Element::F32)
      return number;
    if (to_ == Element::F16 && !random_)
      return x_.compute("v_cvt_f16_f32", std::move(number));
    if (to_ == Element::Bf16 && from_ == Element::F32)
      number = x_.compute("v_max_f32", number, number);
    return narrow(x_, to_, number, saturates_, random_);
  }

  Expansion& x_;
  Alu alu_;
  Element from_{}, to_{};
  unsigned count_ = 0;
  std::vector<Values> inputs_;
  std::optional<Value> random_, exponent_;
  Value oneOrNan_, saturates_;
};

void convert(Expansion& x) { Conversion(x).expand(); }

void fromBfloat(Expansion& x) {
  Alu alu(x);
  alu.writeSingle(alu.half(0, Element::Bf16) << 16);
}

void toBfloats(Expansion& x) {
  Alu alu(x);
  const std::string modifiers = alu.outputModifiers();
  if (!modifiers.empty())
    x.require({keepF32Denormals});
  const auto source = [&](unsigned index) {
    const Value number = alu.single(index);
    return modifiers.empty() ? number : x.compute("v_max_f32" + modifiers, number, number);
  };
  const Value low = source(0);
  alu.write(packBfloats(x, low, source(1)));
}

void toHalves(Expansion& x) {
  Alu alu(x);
  x.require({roundToNearest});
  const std::string conversion = "v_cvt_f16_f32" + alu.outputModifiers();
  const Value low = x.compute(conversion, alu.single(0));
  alu.write(x.compute("v_lshl_or_b32", x.compute(conversion, alu.single(1)), 16, low));
}

} // namespace

void addConversions(Rules& rules) {
  if (rules.loses(target::MatrixUnit::Cdna4)) {
    rules.add("v_cvt_f32_bf16", fromBfloat);
    rules.add("v_cvt_pk_bf16_f32", toBfloats);
    rules.add("v_cvt_pk_f16_f32", toHalves);
    rules.add("v_cvt_sr_{f16,bf16}_f32", convert);
    rules.add("v_cvt_scalef32_*", convert);
  }
  if (rules.changesFp8()) {
    rules.add("v_cvt_{,pk_}f32_{fp8,bf8}", convert);
    rules.add("v_cvt_{pk,sr}_{fp8,bf8}_f32", convert);
  }
}

} // namespace drywave::rewrite
