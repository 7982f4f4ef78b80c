// Expressions grow from patterns. In a pattern for the type T,
//
//     %T  is T's name                %a  a value of T                 %k  a constant of T
//     %W  its elements' width        %i  a value of any integer type  %s  a constant shift count for T
//     %%  a percent sign             %f  a value of any float type    %n  a u32 to index with
//     %c  a condition                %e  a value of T's element type  %v  a vector of T's elements
//     %o  a comparison operator      %x  a value with T's lanes that converts to T
#include "expressions.h"

#include "support/text.h"

#include <fmt/core.h>

#include <array>

namespace drywave::differential {
namespace {

struct Pattern {
  unsigned weight;
  const char* text;
};

// clang-format off
constexpr auto anyPatterns = std::to_array<Pattern>({
    {10, "%a + %a"}, {6, "%a - %a"}, {8, "%a * %a"}, {4, "%a * %a + %a"}, {3, "-%a"}, {7, "%c ? %a : %a"},
});

constexpr auto integerPatterns = std::to_array<Pattern>({
    {5, "%a & %a"}, {5, "%a | %a"}, {6, "%a ^ %a"}, {3, "~%a"}, {4, "%a << %s"}, {5, "%a >> %s"},
    {3, "%a << (%a & %T(%W - 1))"}, {3, "%a >> (%a & %T(%W - 1))"},
    {3, "__builtin_elementwise_min(%a, %a)"}, {3, "__builtin_elementwise_max(%a, %a)"},
    {2, "__builtin_elementwise_min(__builtin_elementwise_max(%a, %k), %k)"},
    {2, "__builtin_elementwise_add_sat(%a, %a)"}, {2, "__builtin_elementwise_sub_sat(%a, %a)"},
});

constexpr auto scalarIntegerPatterns = std::to_array<Pattern>({
    {10, "%i"}, {6, "truncateTo<%T>(%f)"}, {3, "bits(%f)"}, {3, "%c"}, {1, "-%T(%c)"}, {2, "%a + %T(%c)"},
    {2, "%v.y"}, {1, "%v[%n & 1]"},
    {1, "divide(%a, %a)"}, {1, "modulo(%a, %a)"}, {2, "divide(%a, %k)"}, {1, "modulo(%a, %k)"},
    {2, "highProduct(%a, %a)"}, {2, "%T(%i) * %T(%i) + %a"}, {1, "(%a << 7 >> 8) * (%a >> 9)"},
    {3, "%a >> %s & ((1ul << %s) - 1)"}, {1, "%a & ((1ul << %n %% %W) - 1)"}, {2, "blend(%a, %a, %a)"},
    {2, "(%a << %s) + %a"}, {1, "%a << %s | %a"}, {1, "%a & ~%a"}, {1, "~(%a ^ %a)"}, {1, "%a ^ %a ^ %a"},
    {1, "(%a & 0xff) | (%a & 0xff00) << 8 | %a >> (%W - 8) << 24"},
    {2, "funnel(%a, %a, %n)"}, {1, "funnel(%a, %a, %s)"}, {1, "leadingZeros(%a)"}, {1, "trailingZeros(%a)"},
    {1, "__builtin_elementwise_popcount(%a)"}, {1, "__builtin_elementwise_bitreverse(%a)"},
    {1, "__builtin_bswap32(%a) >> (32 - %W) %% 32u"}, {1, "__builtin_elementwise_abs(i%W(%a | 1))"},
    {1, "addWithCarry(%a, %a, %a)"}, {1, "subtractWithBorrow(%a, %a, %a)"},
});

constexpr auto floatPatterns = std::to_array<Pattern>({
    {4, "__builtin_elementwise_abs(%a)"}, {2, "-__builtin_elementwise_abs(%a)"},
});

constexpr auto scalarFloatPatterns = std::to_array<Pattern>({
    {8, "%f"}, {7, "%i"}, {1, "%c"}, {1, "u8(%i >> 8)"}, {1, "quiet(__builtin_bit_cast(%T, u%W(%i)))"},
    {2, "%v.y"}, {1, "%v[%n & 1]"},
    {3, "%a / %a"}, {1, "__builtin_elementwise_sqrt(__builtin_elementwise_abs(%a))"},
    {6, "fused(%a, %a, %a)"}, {2, "fused(%T(%f), %T(%f), %a)"},
    {3, "lesserNumber(%a, %a)"}, {3, "greaterNumber(%a, %a)"}, {1, "lesser(%a, %a)"}, {1, "greater(%a, %a)"},
    {1, "lesserNumber(greaterNumber(%a, %k), %k)"}, {1, "lesserNumber(lesserNumber(%a, %a), %a)"},
    {1, "__builtin_elementwise_floor(%a)"}, {1, "__builtin_elementwise_ceil(%a)"},
    {1, "__builtin_elementwise_trunc(%a)"}, {1, "__builtin_elementwise_roundeven(%a)"},
    {1, "__builtin_elementwise_round(%a)"}, {2, "copySign(%a, %a)"}, {1, "scale(%a, i8(%i) / 4)"},
});

constexpr auto vectorPatterns = std::to_array<Pattern>({
    {6, "__builtin_convertvector(%x, %T)"}, {3, "%a * %e"}, {3, "%a %o %a ? %a : %a"},
});
constexpr auto pairPatterns = std::to_array<Pattern>({{8, "%T{%e, %e}"}, {3, "%a.yx"}, {2, "%a.yy"}, {2, "%v.xy"}});
constexpr auto quadPatterns = std::to_array<Pattern>({{4, "%T{%e, %e, %e, %e}"}, {3, "%a.wxzy"}, {2, "%v.yxxy"}});

constexpr auto conditionPatterns = std::to_array<Pattern>({
    {14, "%a %o %a"}, {4, "%a %o %k"}, {3, "(%i & 1 << %s %% 8) != 0"}, {2, "%c && %c"}, {2, "%c || %c"},
    {1, "%c & !%c"}, {1, "%c != %c"}, {1, "__builtin_isfpclass(%f, %s * 33 %% 1024 & ~3)"}, {1, "__builtin_isnan(%f)"},
    {1, "!(%a %o %a)"},
});
// clang-format on

std::vector<Pattern> patternsFor(Type type) {
  std::vector<Pattern> patterns;
  const auto add = [&](bool applies, std::span<const Pattern> more) {
    if (applies)
      patterns.insert(patterns.end(), more.begin(), more.end());
  };
  add(true, anyPatterns);
  add(!type.isFloat(), integerPatterns);
  add(!type.isFloat() && !type.isVector(), scalarIntegerPatterns);
  add(type.isFloat(), floatPatterns);
  add(type.isFloat() && !type.isVector(), scalarFloatPatterns);
  add(type.isVector(), vectorPatterns);
  add(type.lanes == 2, pairPatterns);
  add(type.lanes == 4, quadPatterns);
  return patterns;
}

const char* choose(std::span<const Pattern> patterns, Random& random) {
  std::vector<const char*> lots;
  for (const Pattern& pattern : patterns)
    lots.insert(lots.end(), pattern.weight, pattern.text);
  return random.pick(lots);
}

std::string convert(const std::string& text, Type from, Type to) {
  if (from.isFloat() && !to.isFloat())
    return fmt::format("truncateTo<{}>({})", to.name(), text);
  return fmt::format("{}({})", to.name(), text);
}

} // namespace

std::string ExpressionWriter::value(Type type, unsigned depth) {
  if (depth == 0 || random_.percent(12))
    return leaf(type);
  return fmt::format("{}({})", type.name(), expand(choose(patternsFor(type), random_), type, depth - 1));
}

std::string ExpressionWriter::condition(unsigned depth) {
  if (!uniform_ && random_.percent(15)) // Whole waves often agree on these.
    return expand(random_.pick({"(local %o %s)", "(id %o 3 * %s)", "(id %% 3 == 1)", "(local / 32 %% 2 == 0)"}),
                  {'u', 64}, 0);
  const char* pattern = depth == 0 ? conditionPatterns[0].text : choose(conditionPatterns, random_);
  return '(' + expand(pattern, randomScalar(random_), depth - (depth > 0)) + ')';
}

std::string ExpressionWriter::load(Type type) {
  const unsigned start = inputSectionOf(type) * inputSectionBytes + 16 * random_.below(64);
  const char* index = uniform_ ? random_.pick({"%s", "block", "%n %% 512"})
                               : random_.pick({"id", "id", "id", "local", "3 * id", "600 - i32(id)", "id / 4",
                                               "id ^ %s", "block", "threadX()", "id + %n %% 8", "%n %% 512"});
  const std::string element = expand(index, {}, 0);
  // With a uniform index, LLVM may reuse the odd address as the base of a scalar load, which drops its low bits.
  if (!type.isFloat() && random_.percent(8) && !uniform_)
    return fmt::format("loadUnaligned<{}>(in + {} + 3 * (({}) ^ local / 2))", type.name(), start + 1, element);
  return fmt::format("((const {}*)(in + {}))[{}]", type.name(), start, element);
}

std::string ExpressionWriter::call() {
  std::string callee = random_.pick(scope_.functions);
  if (const std::string other = random_.pick(scope_.functions); other != callee)
    callee = fmt::format("({} ? {} : {})", condition(0), callee, other);
  std::vector<std::string> arguments{"in", "id"};
  for (const Type type : scope_.signature.parameters)
    arguments.push_back(value(type, 1));
  return fmt::format("{}({})", callee, join(arguments));
}

std::string ExpressionWriter::expand(std::string_view pattern, Type type, unsigned depth) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i)
    text += pattern[i] == '%' ? placeholder(pattern[++i], type, depth) : std::string(1, pattern[i]);
  return text;
}

std::string ExpressionWriter::placeholder(char letter, Type type, unsigned depth) {
  switch (letter) {
  case 'T':
    return type.name();
  case 'W':
    return std::to_string(type.bits);
  case 'a':
    return value(type, depth);
  case 'i':
    return value(randomInteger(random_), depth);
  case 'f':
    return value(randomFloat(random_), depth);
  case 'e':
    return value(type.element(), depth);
  case 'v':
    return value(randomVectorOf(type, random_), depth);
  case 'x': { // A float that is out of range does not convert to an integer.
    const Type source = type.isFloat() ? randomScalar(random_) : randomInteger(random_);
    return value({source.kind, type.lanes == 4 ? std::min(source.bits, 32U) : source.bits, type.lanes}, depth);
  }
  case 'n':
    return leaf({'u', 32});
  case 'c':
    return condition(depth);
  case 'k':
    return randomLiteral(type, random_);
  case 's':
    return std::to_string(random_.percent(30) ? random_.below(type.bits / 8) * 8 : random_.below(type.bits));
  case 'o':
    return random_.pick({"<", "<=", ">", ">=", "<", ">", "==", "!="});
  default:
    return {letter};
  }
}

std::string ExpressionWriter::leaf(Type type) {
  std::vector<const Variable*> same, scalars;
  for (const Variable& variable : scope_.variables) {
    if (uniform_ && !variable.isUniform)
      continue;
    if (variable.type == type)
      same.push_back(&variable);
    if (!variable.type.isVector() && (variable.type.isFloat() == type.isFloat() || random_.percent(20)))
      scalars.push_back(&variable);
  }
  if (random_.percent(12))
    return randomLiteral(type, random_);
  if (!same.empty() && random_.percent(70))
    return expand(random_.pick(same)->pattern(), {}, 0);
  if (type.isVector() || scalars.empty() || random_.percent(30))
    return load(type);
  const Variable& variable = *random_.pick(scalars);
  return convert(expand(variable.pattern(), {}, 0), variable.type, type);
}

} // namespace drywave::differential
