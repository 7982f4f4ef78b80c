// A CPU has f32 and f64 arithmetic that rounds to nearest and keeps denormals. This pass builds the rest from that, one
// difference at a time: flushing, halves, directed rounding, and the elementary functions. Both engines run the result,
// so they agree to the bit.

#include "ir/analysis.h"
#include "ir/elementary.h"
#include "ir/evaluate.h"
#include "ir/passes.h"

#include <cfenv>

namespace drywave::ir {
namespace {

/// Runs one operation with the host's rounding direction changed. `how` holds the Op and the Rounding.
template <typename F>
uint64_t roundOnHost(uint64_t how, uint64_t aBits, uint64_t bBits, uint64_t cBits) {
  constexpr std::array directions = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const auto op = static_cast<Op>(how >> 8);
  std::fesetround(directions[how & 3]);
  // Volatile keeps the arithmetic between the two calls.
  const volatile F a = fromBits<F>(aBits), b = fromBits<F>(bBits), c = fromBits<F>(cBits);
  const volatile F result = op == Op::FAdd   ? a + b
                            : op == Op::FMul ? a * b
                            : op == Op::FDiv ? a / b
                            : op == Op::FFma ? std::fma(a, b, c)
                                             : std::sqrt(a);
  std::fesetround(FE_TONEAREST);
  return toBits(std::isnan(result) ? std::numeric_limits<F>::quiet_NaN() : F{result});
}

bool readsFloats(Op op) { return op != Op::FFromU32 && op != Op::FFromS32; }
bool givesFloat(Op op) { return !isBetween(op, Op::FToU32, Op::FLessEq); }
bool rounds(Op op) { return isBetween(op, Op::FAdd, Op::FSqrt) || op == Op::FScale; }
bool onlyTouchesBits(Op op) { return op == Op::FNeg || op == Op::FAbs || op == Op::FFlush || op == Op::FCanonical; }
unsigned floatOperands(const Node& node) {
  return !readsFloats(node.op) ? 0 : node.op == Op::FScale ? 1 : node.operands.size();
}

class Expansion {
public:
  explicit Expansion(Builder& builder) : builder_(builder) {}

  Value expand(Node node) {
    if (onlyTouchesBits(node.op))
      return onBits(node.op, node.mode.format, node[0]);
    const FloatMode from = node.inputMode(), to = node.mode;
    if (from.flushInputs)
      for (unsigned i = 0; i < floatOperands(node); ++i)
        node.operands[i] = onBits(Op::FFlush, from.format, node[i]);
    const Value result = keepingDenormals(node, from.format);
    return to.flushResult && givesFloat(node.op) ? onBits(Op::FFlush, to.format, result) : result;
  }

private:
  template <typename T>
  T handle(Value value) {
    return {{&builder_, value}};
  }

  Value primitive(Op op, Format format, Operands operands, Type type) {
    return builder_.add({.op = op, .type = type, .mode = {format}, .operands = std::move(operands)});
  }

  Value onBits(Op op, Format format, Value x) {
    if (format != Format::F16)
      return primitive(op, format, {x}, typeOf(format));
    const U32 bits = handle<U32>(x) & 0xffff;
    switch (op) {
    case Op::FNeg:
      return (bits ^ 0x8000).value;
    case Op::FAbs:
      return (bits & 0x7fff).value;
    case Op::FFlush:
      return select((bits & 0x7c00) == 0, bits & 0x8000, bits).value;
    default:
      return select((bits & 0x7fff) > 0x7c00, 0x7e00, bits).value;
    }
  }

  Value keepingDenormals(const Node& node, Format from) {
    const Format to = node.mode.format;
    const Rounding rounding = node.mode.rounding;
    if (node.op == Op::FConvert)
      return converted(node[0], from, to, rounding);
    if (!readsFloats(node.op) && (to == Format::F16 || (to == Format::F32 && rounding != Rounding::NearestEven)))
      return converted(primitive(node.op, Format::F64, node.operands, Type::B64), Format::F64, to, rounding);
    if (to == Format::F16)
      return onHalves(node);
    return to == Format::F32 ? arithmetic<F32>(node.op, node.operands, rounding, node.type)
                             : arithmetic<F64>(node.op, node.operands, rounding, node.type);
  }

  /// f32 has more than twice the precision of f16, so rounding twice does no harm, except in a fused multiply-add.
  Value onHalves(Node node) {
    for (unsigned i = 0; i < floatOperands(node); ++i)
      node.operands[i] = convert<F32>(handle<F16>(node[i])).value;
    const Rounding rounding = node.mode.rounding;
    if (node.op == Op::FScale)
      node.operands[1] = min(max(handle<I32>(node[1]), -64), 64).value;
    const Value wide = node.op == Op::FFma && rounding == Rounding::NearestEven
                           ? sumToOdd(handle<F32>(node[0]) * handle<F32>(node[1]), handle<F32>(node[2])).value
                           : arithmetic<F32>(node.op, node.operands, rounding, node.type);
    return givesFloat(node.op) ? converted(wide, Format::F32, Format::F16, rounding) : wide;
  }

  /// `a + b`, with the last bit set if it is inexact. Rounding that again is like rounding the exact sum.
  static F32 sumToOdd(F32 a, F32 b) {
    const F32 sum = a + b, bPart = sum - a, error = (a - (sum - bPart)) + (b - bPart);
    const U32 towardZero = sum.bits() - ((sum.bits() ^ error.bits()) >> 31);
    return select(abs(error) > 0, as<F32>(towardZero | 1), sum);
  }

  template <typename F>
  Value arithmetic(Op op, const Operands& operands, Rounding rounding, Type type) {
    const F x = handle<F>(operands[0]);
    if (op == Op::FScale)
      return scaled(x, handle<I32>(operands[1]), rounding).value;
    if (op == Op::FRsqrt)
      return reciprocalRoot(x).value;
    if (op > Op::FRsqrt || op == Op::FExp2 || op == Op::FLog2) {
      if constexpr (F::format == Format::F32)
        return (op == Op::FExp2 ? powerOfTwo(x) : op == Op::FLog2 ? binaryLogarithm(x) : sine(x, op == Op::FCos)).value;
      throw std::logic_error(fmt::format("the IR has no {} on f64", nameOf(op)));
    }
    if (rounding == Rounding::NearestEven || !rounds(op))
      return primitive(op, F::format, operands, type);
    Operands arguments{builder_.constant(Type::B32, static_cast<uint64_t>(op) << 8 | static_cast<uint64_t>(rounding))};
    for (Value operand : operands)
      arguments.push_back(operand);
    using Host = std::conditional_t<F::format == Format::F32, float, double>;
    return builder_.apply({"round", roundOnHost<Host>}, type, std::move(arguments));
  }

  /// Three factors span the whole range. The largest comes last, so that only the last product can round.
  template <typename F>
  F scaled(F x, I32 exponent, Rounding rounding) {
    // Compilers mostly choose between two constants, each of which needs one factor.
    if (const Node choice = builder_[exponent.value];
        choice.op == Op::Select && builder_.region().isConstant(choice[1]) && builder_.region().isConstant(choice[2]))
      return select(handle<Bool>(choice[0]), scaled(x, handle<I32>(choice[1]), rounding),
                    scaled(x, handle<I32>(choice[2]), rounding));
    std::array<I32, 3> steps;
    for (I32& step : steps) {
      step = min(max(exponent, 1 - F::bias), F::bias);
      exponent = exponent - step;
    }
    for (unsigned i = steps.size(); i-- > 0;)
      if (i == 0 || !builder_.region().isConstant(steps[i].value, 0))
        x.value = arithmetic<F>(Op::FMul, {x.value, exactPower<F>(steps[i]).value}, rounding, F::type);
    return x;
  }

  Value converted(Value x, Format from, Format to, Rounding rounding) {
    if (from == to)
      return onBits(Op::FCanonical, to, x);
    if (from == Format::F16)
      return to == Format::F32 ? convert<F32>(handle<F16>(x)).value : convert<F64>(convert<F32>(handle<F16>(x))).value;
    if (to == Format::F64)
      return convert<F64>(handle<F32>(x)).value;
    if (to == Format::F32)
      return narrowed<F32>(handle<F64>(x), rounding).value;
    if (from == Format::F64) {
      const F32 chopped = narrowed<F32>(handle<F64>(x), Rounding::Zero);
      x = select(abs(convert<F64>(chopped)) < abs(handle<F64>(x)), as<F32>(chopped.bits() | 1), chopped).value;
    }
    return narrowed<F16>(handle<F32>(onBits(Op::FCanonical, Format::F32, x)), rounding).value;
  }

  /// Rounds to nearest, then takes one step if that went the wrong way.
  template <typename To, typename From>
  static To narrowed(From x, Rounding rounding) {
    const To nearest = convert<To>(x);
    if (rounding == Rounding::NearestEven)
      return nearest;
    const From back = convert<From>(nearest);
    const Bool grew = abs(back) > abs(x);
    const Bool wrong = rounding == Rounding::Up ? back < x : rounding == Rounding::Down ? back > x : grew;
    return as<To>(nearest.bits() + select(wrong, select<U32>(grew, -1, 1), 0));
  }

  Builder& builder_;
};

} // namespace

Region expandFloats(Region region) {
  return expandFloatsExcept(std::move(region), [](const Node&) { return false; });
}

Region expandFloatsExcept(Region region, const std::function<bool(const Node&)>& isNative) {
  Builder builder(region);
  std::vector<std::pair<Value, Value>> replacements;
  for (Value value : liveNodes(region)) {
    const Node& node = region[value];
    // Even a primitive conversion to f16 must first make its NaN canonical.
    if (isFloat(node.op) && (!isPrimitive(node) || node.mode.format == Format::F16) && !isNative(node)) {
      builder.address = node.address;
      replacements.emplace_back(value, Expansion(builder).expand(node));
    }
  }
  if (replacements.empty())
    return region;
  for (auto [value, expansion] : replacements)
    region.replace(value, expansion);
  return rebuild(region);
}

} // namespace drywave::ir
