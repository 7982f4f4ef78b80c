#include "ptx/parse_instruction.h"

#include "ptx/parse_constant.h"

namespace drywave::ptx {
namespace {

using Kind = Operand::Kind;

class InstructionParser {
public:
  explicit InstructionParser(TokenStream& tokens) : tokens_(tokens) {}

  Instruction parse() {
    instruction_.line = tokens_.peek().line;
    if (tokens_.accept("@")) {
      const char prefix = tokens_.accept("!") ? '!' : 0;
      instruction_.guard = {.prefix = prefix, .name = std::string(tokens_.expect(Token::Kind::Name, "a predicate"))};
    }
    instruction_.opcode = tokens_.expect(Token::Kind::Name, "an instruction");
    parseModifiers();
    if (!tokens_.at(";"))
      instruction_.operands = parseOperands();
    tokens_.expect(";");
    return std::move(instruction_);
  }

private:
  void parseModifiers() {
    while (tokens_.at(Token::Kind::Dotted))
      instruction_.modifiers.emplace_back(tokens_.take().text.substr(1));
  }

  std::vector<Operand> parseOperands() {
    std::vector<Operand> operands;
    do {
      Operand operand = parseOperand();
      if (tokens_.accept("|"))
        operand = {.kind = Kind::Pair, .elements = {std::move(operand), parseOperand()}};
      operands.push_back(std::move(operand));
    } while (tokens_.accept(","));
    return operands;
  }

  Operand parseGroup(Kind kind, std::string_view closing) {
    const TokenStream::Nesting nesting(tokens_);
    Operand group{.kind = kind};
    if (kind != Kind::List || !tokens_.at(closing))
      group.elements = parseOperands();
    tokens_.expect(closing);
    return group;
  }

  Operand parseOperand() {
    if (tokens_.accept("_"))
      return {.kind = Kind::Sink};
    if (tokens_.accept("{"))
      return parseGroup(Kind::Vector, "}");
    if (instruction_.opcode == "call" && tokens_.accept("("))
      return parseGroup(Kind::List, ")");
    if (tokens_.accept("[")) {
      Operand address = parseGroup(Kind::Address, "]");
      if (tokens_.accept(".unified"))
        instruction_.modifiers.emplace_back("unified");
      return address;
    }
    const bool hasPrefix = (tokens_.at("!") || tokens_.at("-")) && isIdentifier(tokens_.peekSecond());
    if (hasPrefix || isIdentifier(tokens_.peek()))
      return parseName(hasPrefix ? tokens_.take().text.front() : 0);
    if (!tokens_.at(Token::Kind::Number) && !tokens_.at(Token::Kind::Name) &&
        (tokens_.peek().text.size() != 1 || !std::string_view("+-!~(").contains(tokens_.peek().text)))
      throw tokens_.expected("an operand");
    return parseConstant(tokens_);
  }

  Operand parseName(char prefix) {
    const Token name = tokens_.take();
    Operand operand{.prefix = prefix, .name = std::string(name.text)};
    if (tokens_.at(Token::Kind::Dotted) && tokens_.peek().line == name.line)
      operand.component = tokens_.take().text.substr(1);
    if (tokens_.accept("[")) {
      operand.kind = Kind::Element;
      operand.elements = parseGroup(Kind::Element, "]").elements;
    } else if (tokens_.at("+") || tokens_.at("-")) {
      operand.bits = parseInteger(tokens_);
    }
    return operand;
  }

  TokenStream& tokens_;
  Instruction instruction_;
};

} // namespace

Instruction parseInstruction(TokenStream& tokens) { return InstructionParser(tokens).parse(); }

} // namespace drywave::ptx
