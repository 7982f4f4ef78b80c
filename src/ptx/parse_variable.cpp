#include "ptx/parse_variable.h"

#include "ptx/parse_constant.h"
#include "support/bits.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace drywave::ptx {
namespace {

constexpr uint64_t maxVariableBytes = uint64_t{1} << 36;
constexpr uint64_t maxAlignment = uint64_t{1} << 23;

uint64_t parseAlignment(TokenStream& tokens) {
  const uint64_t alignment = parseIntegerLiteral(tokens);
  if (!std::has_single_bit(alignment) || alignment > maxAlignment)
    throw invalidInput("an alignment must be a power of two up to {}, not {}", maxAlignment, alignment);
  return alignment;
}

/// `.ptr .global .align 16` describes what a parameter points at. The parameter itself stays as it is.
void skipPointee(TokenStream& tokens) {
  if (startsDeclaration(tokens.peek()))
    tokens.take();
  if (tokens.accept(".align"))
    parseAlignment(tokens);
}

void parseAttribute(TokenStream& tokens) {
  tokens.expect("(");
  throw unsupported("the attribute {} is not supported", tokens.expect(Token::Kind::Dotted, "an attribute"));
}

/// All that comes before the first name.
Variable parseSpecifiers(TokenStream& tokens) {
  if (!startsDeclaration(tokens.peek()))
    throw tokens.expected("a state space");
  Variable variable{.space = *findSpace(tokens.take().text.substr(1))};
  std::optional<Type> type;
  while (tokens.at(Token::Kind::Dotted)) {
    const std::string_view word = tokens.take().text.substr(1);
    if (word == "align") {
      variable.alignment = parseAlignment(tokens);
    } else if (word == "v2" || word == "v4") {
      variable.vectorLength = word[1] - '0';
    } else if (word == "ptr") {
      skipPointee(tokens);
    } else if (word == "attribute") {
      parseAttribute(tokens);
    } else if (type) {
      throw invalidInput(".{} follows the type .{}", word, nameOf(*type));
    } else {
      variable.isOpaque = word == "texref" || word == "samplerref" || word == "surfref";
      type = variable.isOpaque ? Type::B64 : findType(word);
      if (!type)
        throw unsupported("the type .{} is not supported", word);
    }
  }
  if (!type)
    throw tokens.expected("a type");
  if (*type == Type::Pred && variable.space != Space::Register)
    throw invalidInput("a predicate must be a register");
  variable.type = *type;
  variable.alignment = std::max(variable.alignment, variable.size());
  return variable;
}

/// Reads the name and its dimensions. Returns how many scalars a step of each covers, from the outermost on.
std::vector<uint64_t> parseDeclarator(TokenStream& tokens, Variable& variable) {
  variable.name = tokens.expect(Token::Kind::Name, "a name");
  variable.line = tokens.line();
  if (tokens.accept("<")) {
    variable.range = parseIntegerLiteral(tokens);
    tokens.expect(">");
  }

  std::vector<uint64_t> strides;
  if (variable.vectorLength > 1)
    strides.push_back(1);
  bool isSized = true;
  for (auto inner = 0; tokens.accept("["); ++inner) {
    const uint64_t length = inner == 0 && tokens.at("]") ? 0 : parseInteger(tokens);
    tokens.expect("]");
    if (length == 0 && inner != 0)
      throw invalidInput("only the first dimension of {} may be empty", variable.name);
    if (length > maxVariableBytes / variable.size() || inner == 32)
      throw invalidInput("{} is too large", variable.name);
    std::for_each_n(strides.begin(), inner, [&](uint64_t& stride) { stride *= length; });
    strides.insert(strides.begin() + inner, variable.vectorLength);
    isSized &= length != 0;
    variable.elements *= std::max<uint64_t>(length, 1);
    variable.isArray = true;
  }
  if (!isSized)
    variable.elements = 0;
  return strides;
}

class Initialiser {
public:
  Initialiser(TokenStream& tokens, Variable& variable) : tokens_(tokens), variable_(variable) {}

  void parse(std::span<const uint64_t> strides) {
    if (variable_.isOpaque)
      throw unsupported("{} has an initialiser, but a handle's properties are set by the host", variable_.name);
    if (variable_.space != Space::Global && variable_.space != Space::Constant)
      throw invalidInput("only .global and .const variables may have an initialiser");
    if (variable_.linkage == Linkage::External)
      throw invalidInput("{} is .extern, so it cannot have an initialiser", variable_.name);

    const bool isSized = variable_.elements != 0;
    const uint64_t scalars = (isSized ? variable_.size() : maxVariableBytes) / bytesOf(variable_.type);
    if (strides.empty()) {
      parseScalar(0);
    } else if (const uint64_t end = parseList(strides, 0, scalars); !isSized) {
      variable_.elements = roundUp(end, strides.front()) / variable_.vectorLength;
    }
  }

private:
  /// Fills scalars from `index` on, and returns the index that follows them.
  uint64_t parseList(std::span<const uint64_t> strides, uint64_t index, uint64_t limit) {
    tokens_.expect("{");
    while (!tokens_.accept("}")) {
      if (index >= limit)
        throw invalidInput("{} has more initial values than elements", variable_.name);
      if (tokens_.at("{") && strides.size() > 1) {
        parseList(strides.subspan(1), index, std::min(limit, index + strides.front()));
        index += strides.front();
      } else {
        parseScalar(index++);
      }
      if (!tokens_.at("}"))
        tokens_.expect(",");
    }
    return index;
  }

  void parseScalar(uint64_t index) {
    const unsigned size = bytesOf(variable_.type);
    const uint64_t offset = index * size;
    tokens_.expandBy(offset + size - variable_.contents.size());
    variable_.contents.resize(offset + size);

    uint64_t mask = 0;
    if (tokens_.at(Token::Kind::Number) && tokens_.peekSecond().text == "(") {
      mask = parseIntegerLiteral(tokens_);
      if (mask == 0 || mask != uint64_t{0xff} << (std::countr_zero(mask) & ~7))
        throw invalidInput("a mask must select one byte");
      tokens_.expect("(");
    }
    if (isIdentifier(tokens_.peek())) {
      parseAddress(offset, mask);
    } else {
      const uint64_t bits = mask != 0 ? (parseInteger(tokens_) & mask) >> std::countr_zero(mask)
                                      : parseConstant(tokens_).bitsAs(variable_.type);
      std::memcpy(&variable_.contents[offset], &bits, std::min<size_t>(size, sizeof bits));
    }
    if (mask != 0)
      tokens_.expect(")");
  }

  /// Global and constant addresses are their own generic addresses, so `generic()` changes nothing.
  void parseAddress(uint64_t offset, uint64_t mask) {
    const bool isGeneric = tokens_.peekSecond().text == "(" && tokens_.accept("generic") && tokens_.accept("(");
    InitialAddress address{offset, std::string(tokens_.expect(Token::Kind::Name, "a name")), 0, mask};
    if (isGeneric)
      tokens_.expect(")");
    if (tokens_.at("+") || tokens_.at("-"))
      address.addend = static_cast<int64_t>(parseInteger(tokens_));
    variable_.addresses.push_back(std::move(address));
  }

  TokenStream& tokens_;
  Variable& variable_;
};

} // namespace

bool startsDeclaration(const Token& token) {
  return token.kind == Token::Kind::Dotted && findSpace(token.text.substr(1));
}

std::vector<Variable> parseDeclaration(TokenStream& tokens, Linkage linkage) {
  Variable common = parseSpecifiers(tokens);
  common.linkage = linkage;
  std::vector<Variable> variables;
  do {
    Variable& variable = variables.emplace_back(common);
    const std::vector<uint64_t> strides = parseDeclarator(tokens, variable);
    if (tokens.accept("="))
      Initialiser(tokens, variable).parse(strides);
  } while (tokens.accept(","));
  tokens.expect(";");
  return variables;
}

std::vector<Variable> parseParameters(TokenStream& tokens) {
  std::vector<Variable> parameters;
  tokens.expect("(");
  while (!tokens.accept(")")) {
    if (!parameters.empty() && !tokens.accept(","))
      throw tokens.expected("',' or ')'");
    Variable& parameter = parameters.emplace_back(parseSpecifiers(tokens));
    parseDeclarator(tokens, parameter);
    if (parameter.range || (parameter.space != Space::Parameter && parameter.space != Space::Register))
      throw invalidInput("the parameter {} must be one .param or .reg variable", parameter.name);
  }
  return parameters;
}

} // namespace drywave::ptx
