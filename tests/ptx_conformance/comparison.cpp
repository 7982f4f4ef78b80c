// PTX bounds an approximation's distance from the true value, not from what one GPU returns. Two results that both
// keep the bound may be twice as far apart, so the error is measured from the host's `long double` function. The
// recording still decides what zeros, infinities and NaNs give.
#include "ptx_conformance/comparison.h"

#include "ptx_conformance/values.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace drywave::conformance {
namespace {

using Real = long double;
constexpr double rejected = INFINITY;

Real trueValue(const std::string& function, Real a, Real b) {
  static const std::map<std::string, Real (*)(Real, Real)> functions = {
      {"div", [](Real a, Real b) { return a / b; }},
      // div.approx multiplies by a reciprocal, which it flushes.
      {"fast-div", [](Real a, Real b) { return std::abs(b) > 0x1p126 ? a * std::copysign(0.0L, b) : a / b; }},
      {"rcp", [](Real a, Real) { return 1 / a; }},
      {"sqrt", [](Real a, Real) { return std::sqrt(a); }},
      {"rsqrt", [](Real a, Real) { return 1 / std::sqrt(a); }},
      {"sin", [](Real a, Real) { return std::sin(a); }},
      {"cos", [](Real a, Real) { return std::cos(a); }},
      {"tanh", [](Real a, Real) { return std::tanh(a); }},
      {"lg2", [](Real a, Real) { return std::log2(a); }},
      {"ex2", [](Real a, Real) { return std::exp2(a); }},
  };
  if (!functions.contains(function))
    throw invalidInput("there is no function named '{}'", function);
  return functions.at(function)(a, b);
}

std::string describe(const Type& type, ByteView values, size_t index) {
  uint64_t bits = 0;
  std::vector<std::string> numbers;
  for (unsigned part = 0; part < type.elements; ++part) {
    const uint64_t element = type.element(values, index * type.elements + part);
    bits |= element << part * type.elementBits;
    numbers.push_back(fmt::format("{:.9g}", type.decode(element)));
  }
  const std::string digits = fmt::format("{:#0{}x}", bits, 2 + type.bytes() * 2);
  return type.floatFormat ? fmt::format("{} ({})", digits, join(numbers)) : digits;
}

/// Judges the values of one result.
class Judge {
public:
  Judge(const Form& form, const Operand& result, ByteView recorded, ByteView computed)
      : form_(form), result_(result), type_(*result.type), recorded_(recorded), computed_(computed),
        flushes_(form.text.contains(".ftz")) {}

  /// The part of the tolerance that an element uses.
  double share(size_t index) const {
    const uint64_t recorded = type_.element(recorded_, index), computed = type_.element(computed_, index);
    if (recorded == computed)
      return 0;
    const double expected = type_.decode(recorded), got = type_.decode(computed);
    if (std::isnan(expected) || std::isnan(got))
      return std::isnan(expected) && std::isnan(got) ? 0 : rejected;
    if (form_.tolerance.exact() || (!type_.floatFormat && result_.place != Operand::Place::Image))
      return rejected;
    if (form_.tolerance.function.empty())
      return std::isinf(expected) ? rejected : shareOfError(got, expected);

    const double a = input("a", index), b = input("b", index);
    if (isSpecial(a) || isSpecial(b) || (got != 0 && isFlushed(got)))
      return rejected;
    const Real truth = trueValue(form_.tolerance.function, a, b);
    return truth == 0 && expected == 0 ? rejected : shareOfError(got, truth);
  }

  std::string explain(size_t index) const {
    if (result_.place == Operand::Place::Printed)
      return fmt::format("printed\n{}but the recording has\n{}", text(computed_), text(recorded_));
    const std::string values = fmt::format("{}, but the recording has {}", describe(type_, computed_, index),
                                           describe(type_, recorded_, index));
    if (result_.place != Operand::Place::Register)
      return fmt::format("{}[{}] = {}", result_.name, index, values);
    std::string operands;
    for (const auto* list : {&form_.section->inputs, &form_.operands})
      for (const Operand& operand : *list)
        if (operand.role == Operand::Role::Input && operand.place == Operand::Place::Register)
          operands += fmt::format("{} = {}, ", operand.name, describe(*operand.type, valuesOf(operand).bytes, index));
    return fmt::format("thread {}: {}{} = {}", index, operands, result_.name, values);
  }

private:
  static std::string_view text(ByteView bytes) { return asText(bytes).substr(0, asText(bytes).find('\0')); }

  const numerics::Encoding& encoding() const { return numerics::encodingOf(*type_.floatFormat); }
  bool isFlushed(double number) const { return flushes_ && std::ilogb(number) < encoding().minExponent(); }
  bool isSpecial(double number) const { return number == 0 || std::isinf(number) || isFlushed(number); }

  /// One, if the form has no such input.
  double input(std::string_view name, size_t index) const {
    const auto found = std::ranges::find(form_.operands, name, &Operand::name);
    return found == form_.operands.end() ? 1 : found->type->decode(found->type->element(valuesOf(*found).bytes, index));
  }

  double shareOfError(Real got, Real wanted) const {
    const Tolerance& tolerance = form_.tolerance;
    Real allowed = std::max<Real>(tolerance.absolute, tolerance.relative * std::abs(wanted));
    if (type_.floatFormat) {
      const int least = encoding().minExponent(), point = encoding().fractionBits;
      // No relative bound can be finer than the step between subnormal numbers.
      allowed = std::max({allowed, std::ldexp(1.0L, least - point),
                          tolerance.ulps * std::ldexp(1.0L, std::max(std::ilogb(wanted), least) - point)});
    }
    const Real share = std::abs(got - wanted) / allowed;
    return std::isnan(share) ? rejected : static_cast<double>(share);
  }

  const Form& form_;
  const Operand& result_;
  const Type& type_;
  ByteView recorded_, computed_;
  bool flushes_;
};

} // namespace

Comparison compare(const Form& form, ByteView recorded, ByteView computed, size_t maxExamples) {
  Comparison comparison;
  size_t offset = 0;
  for (const Operand* result : form.results()) {
    const ByteView expected = recorded.subspan(offset, result->bytes()),
                   got = computed.subspan(offset, result->bytes());
    offset += result->bytes();
    comparison.values += result->count;
    if (asText(expected) == asText(got))
      continue;
    const Judge judge(form, *result, expected, got);
    for (size_t index = 0; index < result->count; ++index) {
      double share = 0;
      for (unsigned part = 0; part < result->type->elements; ++part)
        share = std::max(share, judge.share(index * result->type->elements + part));
      if (share <= 1)
        comparison.worstShare = std::max(comparison.worstShare, share);
      else if (++comparison.wrong <= (result->place == Operand::Place::Printed ? 1 : maxExamples))
        comparison.examples.push_back(judge.explain(index));
    }
  }
  return comparison;
}

} // namespace drywave::conformance
