// Typed handles on floats. Every operation takes the builder's current mode for its format.
#pragma once

#include "ir/expression.h"

namespace drywave::ir {

/// The bits of `number` in `format`, rounded to nearest.
uint64_t encodeFloat(double number, Format format);

template <Format F>
struct Float : Handle {
  static constexpr Format format = F;
  static constexpr Type type = typeOf(F);
  static constexpr unsigned width = F == Format::F16 ? 16 : F == Format::F32 ? 32 : 64;
  static constexpr unsigned fractionBits = F == Format::F16 ? 10 : F == Format::F32 ? 23 : 52;
  static constexpr unsigned exponentBits = width - 1 - fractionBits;
  static constexpr int bias = (1 << (exponentBits - 1)) - 1;
  static uint64_t encode(double number) { return encodeFloat(number, F); }
  using Arg = Either<Float>;
  using Bits = Int<type, false>;

  Bits bits() const { return as<Bits>(*this); }

  template <typename Result = Float>
  static Result operate(Builder* builder, Op op, const Operands& operands) {
    return {{builder, builder->add({.op = op, .type = Result::type, .mode = builder->mode(F), .operands = operands})}};
  }
  template <typename Result = Float>
  static Result operate(Op op, std::initializer_list<Arg> arguments) {
    Builder* builder = std::find_if(arguments.begin(), arguments.end(), [](Arg a) { return a.builder(); })->builder();
    Operands operands;
    for (const Arg& argument : arguments)
      operands.push_back(argument.in(builder));
    return operate<Result>(builder, op, operands);
  }

  friend Float operator-(Float a) { return operate(Op::FNeg, {a}); }
  friend Float operator+(Arg a, Arg b) { return operate(Op::FAdd, {a, b}); }
  friend Float operator-(Arg a, Arg b) { return a + -Float{{either(a, b), b.in(either(a, b))}}; }
  friend Float operator*(Arg a, Arg b) { return operate(Op::FMul, {a, b}); }
  friend Float operator/(Arg a, Arg b) { return operate(Op::FDiv, {a, b}); }

  // As in C++, only != holds for a NaN.
  friend Bool operator==(Arg a, Arg b) { return operate<Bool>(Op::FEq, {a, b}); }
  friend Bool operator!=(Arg a, Arg b) { return !operate<Bool>(Op::FEq, {a, b}); }
  friend Bool operator<(Arg a, Arg b) { return operate<Bool>(Op::FLess, {a, b}); }
  friend Bool operator>(Arg a, Arg b) { return b < a; }
  friend Bool operator<=(Arg a, Arg b) { return operate<Bool>(Op::FLessEq, {a, b}); }
  friend Bool operator>=(Arg a, Arg b) { return b <= a; }
  friend Bool isNan(Float a) { return !operate<Bool>(Op::FEq, {a, a}); }

  friend Float abs(Float a) { return operate(Op::FAbs, {a}); }
  friend Float fma(Arg a, Arg b, Arg c) { return operate(Op::FFma, {a, b, c}); }
  friend Float min(Arg a, Arg b) { return operate(Op::FMin, {a, b}); }
  friend Float max(Arg a, Arg b) { return operate(Op::FMax, {a, b}); }
  friend Float sqrt(Float a) { return operate(Op::FSqrt, {a}); }
  friend Float floor(Float a) { return operate(Op::FFloor, {a}); }
  friend Float ceil(Float a) { return operate(Op::FCeil, {a}); }
  friend Float trunc(Float a) { return operate(Op::FTrunc, {a}); }
  friend Float roundEven(Float a) { return operate(Op::FRoundEven, {a}); }
  friend Float flush(Float a) { return operate(Op::FFlush, {a}); }
  friend Float scale(Float a, I32::Arg n) { return operate(a.builder, Op::FScale, {a.value, n.in(a.builder)}); }
  friend U32 toU32(Float a) { return operate<U32>(Op::FToU32, {a}); }
  friend I32 toI32(Float a) { return operate<I32>(Op::FToS32, {a}); }

  // Within one unit in the last place. Only rsqrt exists for F64.
  friend Float rsqrt(Float a) { return operate(Op::FRsqrt, {a}); }
  friend Float exp2(Float a) { return operate(Op::FExp2, {a}); }
  friend Float log2(Float a) { return operate(Op::FLog2, {a}); }
  friend Float sinOfTurns(Float a) { return operate(Op::FSin, {a}); }
  friend Float cosOfTurns(Float a) { return operate(Op::FCos, {a}); }

private:
  static Builder* either(const Arg& a, const Arg& b) { return a.builder() ? a.builder() : b.builder(); }
};

using F16 = Float<Format::F16>;
using F32 = Float<Format::F32>;
using F64 = Float<Format::F64>;

template <typename To, Format From>
To convert(Float<From> x) {
  Builder& builder = *x.builder;
  return {{&builder, builder.add({.op = Op::FConvert,
                                  .type = To::type,
                                  .mode = builder.mode(To::format),
                                  .immediate = std::bit_cast<uint32_t>(builder.mode(From)),
                                  .operands = {x.value}})}};
}

template <typename To, bool Signed>
To convert(Int<Type::B32, Signed> x) {
  return To::operate(x.builder, Signed ? Op::FFromS32 : Op::FFromU32, {x.value});
}

/// Restores the builder's float modes at the end of a scope, for operations that ignore part of MODE.
class ModeScope {
public:
  explicit ModeScope(Builder& builder) : builder_(&builder), saved_(builder.modes) {}
  ModeScope(const ModeScope&) = delete;
  ModeScope& operator=(const ModeScope&) = delete;
  ~ModeScope() { builder_->modes = saved_; }

  void round(Rounding rounding) {
    for (FloatMode& mode : builder_->modes)
      mode.rounding = rounding;
  }
  void flushDenormals(Format format, bool flush) {
    builder_->mode(format).flushInputs = builder_->mode(format).flushResult = flush;
  }

private:
  Builder* builder_;
  std::array<FloatMode, 3> saved_;
};

} // namespace drywave::ir
