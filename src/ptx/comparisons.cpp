// set, setp, selp and slct.
#include "ptx/comparisons.h"

#include "ptx/table.h"

namespace drywave::ptx {
namespace {

constexpr std::string_view comparedTypes = "b16|b32|b64|u16|u32|u64|s16|s32|s64|f16|f16x2|f32|f64";

std::string_view relationsOf(Type type) {
  if (isNativeFloat(type))
    return "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan";
  return isUntyped(type) ? "eq|ne" : isSigned(type) ? "eq|ne|lt|le|gt|ge" : "eq|ne|lt|le|gt|ge|lo|ls|hi|hs";
}

/// Operands 1 and 2 under the instruction's relation, and operand 3 under its Boolean operator.
class Comparison {
public:
  Comparison(Operation& op, Type type, bool mayFlush)
      : type_(type), relation_(op.requireOne(relationsOf(type))), a_(op.source(1, type)), b_(op.source(2, type)) {
    if (mayFlush && op.take("ftz") && isNativeFloat(type) && type != Type::F64) {
      a_ = fmt::format("flushOperand<Ftz>({})", a_);
      b_ = fmt::format("flushOperand<Ftz>({})", b_);
    }
    if (const std::string_view join = op.takeOne("and|or|xor"); !join.empty())
      suffix_ = fmt::format(" {} {}", join == "and" ? "&&" : join == "or" ? "||" : "!=", op.source(3, Type::Pred));
  }

  /// Of a pair of halves, for the one at `index`.
  std::string truth(unsigned index = 0) const {
    return suffix_.empty() ? relation(index) : '(' + relation(index) + ')' + suffix_;
  }
  std::string opposite() const { return "!(" + relation(0) + ')' + suffix_; }

private:
  std::string relation(unsigned index) const {
    const std::string element = type_ == Type::F16x2 ? fmt::format("[{}]", index) : "";
    return relate(relation_, a_ + element, b_ + element, isNativeFloat(type_));
  }

  Type type_;
  std::string_view relation_;
  std::string a_, b_, suffix_;
};

void setPredicate(Operation& op) {
  const Type type = op.requireType(comparedTypes);
  const Comparison comparison(op, type, isNativeFloat(type) && type != Type::F64);
  const auto [first, second] = op.splitPredicate(op.operand(0));
  const Value result = op.destination(first, Type::Pred);
  if (second.kind == Value::Kind::Discarded)
    return op.assign(result, comparison.truth());
  op.assign({result, second}, fmt::format("Pair<bool>{{bool({}), bool({})}}", comparison.truth(),
                                          type == Type::F16x2 ? comparison.truth(1) : comparison.opposite()));
}

void set(Operation& op) {
  const Type type = op.requireType("u16|s16|u32|s32|f16|f16x2|f32"), compared = op.requireType(comparedTypes);
  const bool isPair = compared == Type::F16x2;
  if (isPair ? bitsOf(type) != 32 || type == Type::F32 : type == Type::F16x2)
    throw unsupported("this form is not supported: its types do not go together");
  const Comparison comparison(op, compared, type == Type::F16 || (isNativeFloat(compared) && compared != Type::F64));
  const Value result = op.destination(0, type);
  if (!isPair)
    return op.assign(result, fmt::format("{} ? {} : 0", comparison.truth(), isInteger(type) ? -1 : 1));
  const unsigned truth = isInteger(type) ? 0xffff : 0x3c00;
  op.assign(result, fmt::format("as<{0}>(({1} ? {3:#x}u : 0u) | ({2} ? {3:#x}0000u : 0u))", hipName(type),
                                comparison.truth(0), comparison.truth(1), truth));
}

} // namespace

std::string relate(std::string_view relation, const std::string& a, const std::string& b, bool isFloat) {
  // C++'s "!=" holds for a NaN, and its other relations do not.
  constexpr auto forms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"eq", "{} == {}"},
      {"ne|neu", "{} != {}"},
      {"lt|lo", "{} < {}"},
      {"le|ls", "{} <= {}"},
      {"gt|hi", "{} > {}"},
      {"ge|hs", "{} >= {}"},
      {"equ", "!__builtin_islessgreater({}, {})"},
      {"ltu", "!({} >= {})"},
      {"leu", "!({} > {})"},
      {"gtu", "!({} <= {})"},
      {"geu", "!({} < {})"},
      {"num", "!__builtin_isunordered({}, {})"},
      {"nan", "__builtin_isunordered({}, {})"},
  });
  if (isFloat && relation == "ne")
    return fmt::format("__builtin_islessgreater({}, {})", a, b);
  for (const auto& [names, form] : forms)
    if (isOneOf(relation, names))
      return fmt::format(fmt::runtime(form), a, b);
  throw unsupported("the relation .{} is not supported", relation);
}

void addComparisons(Table& table) {
  table.add("setp", setPredicate);
  table.add("set", set);
  table.add("selp BITS|INT|f32|f64", "T = T T pred", "$c ? $a : $b");
  table.add("slct BITS|INT|f32|f64 s32|f32", "T = T T S", "$c >= 0 ? $a : $b");
  table.add("slct ftz BITS|INT|f32|f64 f32", "T = T T S", "flushOperand<Ftz>($c) >= 0 ? $a : $b");
}

} // namespace drywave::ptx
