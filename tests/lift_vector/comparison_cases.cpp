#include "lift_vector/cases.h"
#include "support/text.h"

#include <fmt/core.h>

namespace drywave::test {
namespace {

using In = const Inputs&;

/// A predicate is the set of outcomes for which it holds.
enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

Outcome floatOutcome(In in) {
  Real x(in.x), y(in.y);
  return mpfr_less_p(x, y) ? Less : mpfr_equal_p(x, y) ? Equal : mpfr_greater_p(x, y) ? Greater : Unordered;
}

Outcome integerOutcome(In in) { return in.a < in.b ? Less : in.a == in.b ? Equal : Greater; }

/// `names` are in the order of their sets.
void addPredicates(Cases& cases, std::string_view types, std::string_view names, Outcome (*outcome)(In),
                   unsigned options) {
  unsigned set = 0;
  for (const std::string& name : split(names, ' ')) {
    auto holds = [=, outcomes = name == "tru" ? 15 : set++](In in) { return (outcomes & outcome(in)) != 0; };
    addForEach(cases, types, {fmt::format("v_cmp_{0}_* v_cmpx_{0}_*", name), "mask * *", holds, options});
  }
}

int classOf(double x, Type type) {
  if (std::isnan(x))
    return isSignalling(x) ? 0 : 1;
  const int size = x == 0 ? 0 : type.flush(x) == 0 ? 1 : std::isfinite(x) ? 2 : 3;
  return std::signbit(x) ? 5 - size : 6 + size;
}

} // namespace

Cases comparisonCases() {
  Cases cases;
  addPredicates(cases, "u16 i16 u32 i32 u64 i64", "f lt eq le gt ne ge t", integerOutcome, 0);
  addPredicates(cases, "f16 f32 f64", "f lt eq le gt lg ge o u nge nlg ngt nle neq nlt t tru", floatOutcome, ByMpfr);
  for (std::string type : {"f16", "f32", "f64"})
    addForEach(cases, type,
               {"v_cmp_class_* v_cmpx_class_*", type == "f16" ? "mask * u16" : "mask * u32",
                [format = Type::named(type)](In in) { return in.b >> classOf(in.x, format) & 1; }, KeepsDenormals});
  return cases;
}

} // namespace drywave::test
