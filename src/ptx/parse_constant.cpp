// Constant expressions have C's operators, over three types: signed and unsigned 64-bit integers, and doubles.
#include "ptx/parse_constant.h"

#include <bit>
#include <charconv>
#include <compare>

namespace drywave::ptx {
namespace {

using Kind = Operand::Kind;

constexpr std::string_view warpSizeName = "WARP_SZ";

struct Constant {
  Kind kind = Kind::Integer;
  uint64_t bits = 0;
  bool isUnsigned = false;

  static Constant ofReal(double value) { return {Kind::Double, std::bit_cast<uint64_t>(value)}; }
  static Constant ofTruth(bool value) { return {Kind::Integer, value}; }

  uint64_t integer() const {
    if (kind != Kind::Integer)
      throw invalidInput("a floating-point constant stands where an integer must");
    return bits;
  }
  double real() const {
    if (kind == Kind::Single)
      throw invalidInput("a constant that starts with 0f cannot be a part of an expression");
    return std::bit_cast<double>(Operand{.kind = kind, .bits = bits}.bitsAs(Type::F64));
  }
};

template <typename T, typename... Base>
T parseDigits(std::string_view digits, std::string_view literal, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base...);
  if (error == std::errc::result_out_of_range)
    throw invalidInput("the number {} is out of range", literal);
  if (error != std::errc{} || end != digits.data() + digits.size())
    throw invalidInput("{} is not a number", literal);
  return value;
}

Constant parseLiteral(std::string_view literal) {
  const char prefix = literal.size() > 1 && literal[0] == '0' ? literal[1] | 0x20 : 0;
  if (prefix == 'f' || prefix == 'd') {
    const size_t length = prefix == 'f' ? 8 : 16;
    if (literal.size() != length + 2)
      throw invalidInput("{} must have {} hexadecimal digits", literal, length);
    return {prefix == 'f' ? Kind::Single : Kind::Double, parseDigits<uint64_t>(literal.substr(2), literal, 16)};
  }
  if (prefix != 'x' && literal.find_first_of(".eE") != std::string_view::npos)
    return Constant::ofReal(parseDigits<double>(literal, literal));

  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : literal[0] == '0' ? 8 : 10;
  std::string_view digits = literal.substr(base == 16 || base == 2 ? 2 : 0);
  const bool hasSuffix = digits.ends_with('U');
  digits.remove_suffix(hasSuffix);
  const auto value = parseDigits<uint64_t>(digits, literal, base);
  return {Kind::Integer, value, hasSuffix || value >> 63 != 0};
}

/// Zero for a token that is no binary operator.
unsigned precedenceOf(const Token& token) {
  constexpr auto levels = std::to_array<std::array<std::string_view, 4>>({{"||"},
                                                                          {"&&"},
                                                                          {"|"},
                                                                          {"^"},
                                                                          {"&"},
                                                                          {"==", "!="},
                                                                          {"<", ">", "<=", ">="},
                                                                          {"<<", ">>"},
                                                                          {"+", "-"},
                                                                          {"*", "/", "%"}});
  if (token.kind == Token::Kind::Symbol && token.text != "," && token.text != ";")
    for (unsigned level = 0; level < levels.size(); ++level)
      for (const std::string_view symbol : levels[level])
        if (symbol == token.text)
          return level + 1;
  return 0;
}

std::optional<bool> compare(std::string_view symbol, std::partial_ordering order) {
  if (symbol == "==" || symbol == "!=")
    return std::is_eq(order) == (symbol == "==");
  if (symbol == "<" || symbol == "<=")
    return symbol == "<" ? std::is_lt(order) : std::is_lteq(order);
  if (symbol == ">" || symbol == ">=")
    return symbol == ">" ? std::is_gt(order) : std::is_gteq(order);
  return std::nullopt;
}

Constant applyToReals(std::string_view symbol, double a, double b) {
  if (const std::optional<bool> truth = compare(symbol, a <=> b))
    return Constant::ofTruth(*truth);
  switch (symbol[0]) {
  case '+':
    return Constant::ofReal(a + b);
  case '-':
    return Constant::ofReal(a - b);
  case '*':
    return Constant::ofReal(a * b);
  case '/':
    return Constant::ofReal(a / b);
  }
  throw invalidInput("'{}' takes only integers", symbol);
}

uint64_t divide(uint64_t a, uint64_t b, bool isUnsigned) {
  if (b == 0)
    throw invalidInput("a constant is divided by zero");
  if (isUnsigned)
    return a / b;
  return b == ~uint64_t{0} ? -a : static_cast<int64_t>(a) / static_cast<int64_t>(b);
}

Constant apply(std::string_view symbol, const Constant& left, const Constant& right) {
  if (left.kind != Kind::Integer || right.kind != Kind::Integer)
    return applyToReals(symbol, left.real(), right.real());
  const uint64_t a = left.bits, b = right.bits;
  const bool isUnsigned = left.isUnsigned || right.isUnsigned;
  if (const auto truth = compare(symbol, isUnsigned ? a <=> b : static_cast<int64_t>(a) <=> static_cast<int64_t>(b)))
    return Constant::ofTruth(*truth);
  if (symbol == "&&" || symbol == "||")
    return Constant::ofTruth(symbol == "&&" ? a != 0 && b != 0 : a != 0 || b != 0);

  switch (symbol[0]) {
  case '<':
    return {Kind::Integer, b < 64 ? a << b : 0, left.isUnsigned};
  case '>':
    if (left.isUnsigned)
      return {Kind::Integer, b < 64 ? a >> b : 0, true};
    return {Kind::Integer, static_cast<uint64_t>(static_cast<int64_t>(a) >> std::min<uint64_t>(b, 63))};
  case '+':
    return {Kind::Integer, a + b, isUnsigned};
  case '-':
    return {Kind::Integer, a - b, isUnsigned};
  case '*':
    return {Kind::Integer, a * b, isUnsigned};
  case '/':
    return {Kind::Integer, divide(a, b, isUnsigned), isUnsigned};
  case '%':
    return {Kind::Integer, a - divide(a, b, true) * b};
  case '&':
    return {Kind::Integer, a & b, isUnsigned};
  case '|':
    return {Kind::Integer, a | b, isUnsigned};
  default:
    return {Kind::Integer, a ^ b, isUnsigned};
  }
}

Constant parseConditional(TokenStream& tokens);

Constant parseUnary(TokenStream& tokens) {
  const TokenStream::Nesting nesting(tokens);
  if (tokens.accept("+"))
    return parseUnary(tokens);
  if (tokens.accept("-")) {
    Constant number = parseUnary(tokens);
    const uint64_t sign = uint64_t{1} << (number.kind == Kind::Single ? 31 : 63);
    number.bits = number.kind == Kind::Integer ? -number.bits : number.bits ^ sign;
    return number;
  }
  if (tokens.accept("!"))
    return Constant::ofTruth(parseUnary(tokens).integer() == 0);
  if (tokens.accept("~"))
    return {Kind::Integer, ~parseUnary(tokens).integer(), true};
  if (tokens.accept(warpSizeName))
    return {Kind::Integer, 32};
  if (!tokens.accept("("))
    return parseLiteral(tokens.expect(Token::Kind::Number, "a number"));

  if (tokens.at(".s64") || tokens.at(".u64")) {
    const bool isUnsigned = tokens.take().text == ".u64";
    tokens.expect(")");
    return {Kind::Integer, parseUnary(tokens).integer(), isUnsigned};
  }
  const Constant number = parseConditional(tokens);
  tokens.expect(")");
  return number;
}

Constant parseBinary(TokenStream& tokens, unsigned leastPrecedence) {
  Constant left = parseUnary(tokens);
  for (unsigned precedence = 0; (precedence = precedenceOf(tokens.peek())) >= leastPrecedence;) {
    const std::string_view symbol = tokens.take().text;
    left = apply(symbol, left, parseBinary(tokens, precedence + 1));
  }
  return left;
}

Constant parseConditional(TokenStream& tokens) {
  const Constant condition = parseBinary(tokens, 1);
  if (!tokens.accept("?"))
    return condition;
  const TokenStream::Nesting nesting(tokens);
  const Constant ifTrue = parseConditional(tokens);
  tokens.expect(":");
  const Constant ifFalse = parseConditional(tokens);
  Constant chosen = condition.integer() != 0 ? ifTrue : ifFalse;
  chosen.isUnsigned = ifTrue.isUnsigned || ifFalse.isUnsigned;
  return chosen;
}

} // namespace

bool isIdentifier(const Token& token) { return token.kind == Token::Kind::Name && token.text != warpSizeName; }

Operand parseConstant(TokenStream& tokens) {
  const Constant number = parseConditional(tokens);
  return {.kind = number.kind, .bits = number.bits};
}

uint64_t parseInteger(TokenStream& tokens) { return parseConditional(tokens).integer(); }

uint64_t parseIntegerLiteral(TokenStream& tokens) {
  return parseLiteral(tokens.expect(Token::Kind::Number, "a number")).integer();
}

} // namespace drywave::ptx
