// LLVM ships no header that names an instruction's operands, so the printed text is the way to them. The text is
// exact for registers and for most modifiers. Where it is not, the value comes from the words:
//
//  * A literal may print like an inline constant, cut to 16 bits, or as the high half of a double, and the constant of
//    v_fmamk is even taken for a source code (242 prints as 1.0). So LLVM never sees a literal: the decoder puts a
//    marker in its place, and each operand that shows the marker is the literal.
//  * Fields that print symbolically (hwreg, sendmsg, wait counts, swizzles, formats) are read from their bits.
#include "isa/syntax.h"

#include "isa/format.h"
#include "isa/operand_syntax.h"

#include <fmt/core.h>

#include <mutex>
#include <set>

namespace drywave::isa {
namespace {

using target::Generation;

constexpr Field simm16{0, 16};

std::string_view intern(std::string_view text) {
  struct Pool {
    std::mutex mutex;
    std::set<std::string, std::less<>> texts;
  };
  // Never freed: instructions may be in use while the process exits.
  static Pool& pool = *new Pool;
  const std::scoped_lock lock(pool.mutex);
  const auto known = pool.texts.find(text);
  return known != pool.texts.end() ? *known : *pool.texts.emplace(text).first;
}

std::string_view withoutEncodingSuffix(std::string_view mnemonic) {
  for (std::string_view suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
    if (mnemonic.ends_with(suffix))
      mnemonic.remove_suffix(suffix.size());
  return mnemonic;
}

/// Takes the next token and its separators out of `rest`. Brackets hold a token together, and a comment joins it.
std::string_view takeToken(std::string_view& rest, bool& comma) {
  size_t end = 0;
  for (int depth = 0; end < rest.size(); ++end) {
    const char letter = rest[end];
    if (letter == '(' || letter == '[')
      ++depth;
    else if (letter == ')' || letter == ']')
      --depth;
    else if (depth == 0 && (letter == ',' || (letter == ' ' && !rest.substr(end).starts_with(" /*"))))
      break;
  }
  const std::string_view token = rest.substr(0, end);
  comma = end < rest.size() && rest[end] == ',';
  rest.remove_prefix(std::min(rest.find_first_not_of(", ", end), rest.size()));
  return token;
}

/// Calls `visit` on each element of "[a, b, c]" while it returns true.
bool forEachElement(std::string_view list, auto visit) {
  list = list.substr(1, list.size() - 2);
  for (bool comma = false; !list.empty();)
    if (!visit(takeToken(list, comma)))
      return false;
  return true;
}

int64_t packList(std::string_view name, std::string_view list) {
  const unsigned width = name == "quad_perm" ? 2 : name == "dpp8" ? 3 : 1;
  int64_t packed = 0;
  unsigned shift = 0;
  forEachElement(list, [&](std::string_view element) {
    packed |= parseInteger(element).value_or(0) << shift;
    shift += width;
    return shift < 64;
  });
  return packed;
}

/// In DPP, the printer puts a conditional move's VCC inside the bars of the source before it.
void moveVccOutOfBars(std::string& text) {
  const size_t vcc = text.rfind(", vcc");
  const size_t end = text.find_first_of("| ", vcc + 2);
  if (vcc != std::string::npos && end != std::string::npos && text[end] == '|')
    text.erase(end, 1).insert(vcc, 1, '|');
}

std::string withMarkersReplaced(std::string text, const Operand& literal) {
  const auto value = static_cast<uint64_t>(literal.value);
  const bool looksShort = literal.kind == Operand::Kind::Literal64 && value <= UINT32_MAX;
  const std::string number = looksShort ? fmt::format("lit64({:#x})", value) : fmt::format("{:#x}", value);
  for (size_t at = text.find("0x"); at != std::string::npos; at = text.find("0x", at + 1)) {
    const size_t length = std::min(text.find_first_of(",|) ", at), text.size()) - at;
    if (isLiteralMarker(parseInteger(std::string_view(text).substr(at, length)).value_or(0))) {
      text.replace(at, length, number);
      at += number.size() - 1;
    }
  }
  return text;
}

/// Parses one instruction, or one half of a pair.
class Parser {
public:
  Parser(Instruction& instruction, const std::optional<Operand>& literal, Generation generation)
      : instruction_(instruction), literal_(literal), generation_(generation) {}

  bool parse(std::string_view rest) {
    bool comma = false;
    instruction_.mnemonic = intern(withoutEncodingSuffix(takeToken(rest, comma)));
    if (rest.empty())
      return true;
    if (instruction_.encoding == Encoding::Sopp || instruction_.mnemonic == "s_version")
      return addImmediate(simm16.read(instruction_.words));

    instruction_.operands.reserve(4);
    // Commas separate operands and spaces modifiers, which tells the register a16 from the modifier a16.
    for (bool first = true; !rest.empty(); first = false) {
      const bool afterComma = comma;
      const std::string_view token = takeToken(rest, comma);
      if ((first || afterComma || comma) && addOperand(token))
        continue;
      if (((afterComma || comma) && !isAttribute(token)) || !addModifier(token))
        return false;
    }
    return true;
  }

private:
  /// Interpolation has operands such as `attr0.x` and `p10`, which are kept as modifiers.
  bool isAttribute(std::string_view token) const {
    return instruction_.mnemonic.starts_with("v_interp") || token.starts_with("attr");
  }

  bool add(const std::optional<Operand>& operand) {
    if (operand)
      instruction_.operands.push_back(*operand);
    return operand.has_value();
  }

  bool addImmediate(int64_t value) { return add(Operand{.kind = Operand::Kind::Immediate, .value = value}); }

  bool addOperand(std::string_view token) {
    if (token.starts_with('['))
      return forEachElement(token, [&](std::string_view element) { return add(parseRegister(element)); });

    const Words& words = instruction_.words;
    const bool second = instruction_.operands.size() == 1;
    switch (instruction_.encoding) {
    case Encoding::Smem:
      if (const auto value = parseInteger(token))
        return addImmediate(*value);
      break;
    case Encoding::Sopk:
      if (second && literal_)
        return add(literal_);
      return add(parseRegister(token)) || addImmediate(simm16.read(words));
    case Encoding::Sop1:
      if (second && instruction_.mnemonic.starts_with("s_sendmsg_rtn"))
        return addImmediate(Field{0, 8}.read(words));
      break;
    case Encoding::Sopc:
      if (second && instruction_.mnemonic == "s_set_gpr_idx_on")
        return addImmediate(Field{8, 8}.read(words));
      break;
    default:
      break;
    }
    return add(parseSource(token, literal_));
  }

  bool addModifier(std::string_view token) {
    // Anything else is the remains of an operand that LLVM could not print.
    if (token.empty() || token[0] < 'a' || token[0] > 'z' || token.starts_with("lit"))
      return false;
    const size_t colon = token.find(':');
    Modifier modifier{intern(token.substr(0, colon))};
    if (colon != std::string_view::npos)
      readValue(token.substr(colon + 1), modifier);
    instruction_.modifiers.push_back(modifier);
    return true;
  }

  void readValue(std::string_view text, Modifier& modifier) const {
    if (modifier.name == "format")
      modifier.value = (generation_ >= Generation::Gfx12 ? Field{55, 7} : Field{19, 7}).read(instruction_.words);
    else if (text.starts_with("swizzle("))
      modifier.value = simm16.read(instruction_.words);
    else if (text.starts_with('['))
      modifier.value = packList(modifier.name, text);
    else if (const auto number = parseInteger(text))
      modifier.value = *number;
    else
      modifier.word = intern(text);
  }

  Instruction& instruction_;
  std::optional<Operand> literal_;
  Generation generation_;
};

} // namespace

bool parseSyntax(std::string text, const std::optional<Operand>& literal, Generation generation,
                 Instruction& instruction) {
  if (text.starts_with("v_cndmask_b32_dpp"))
    moveVccOutOfBars(text);
  instruction.text = literal ? withMarkersReplaced(text, *literal) : text;

  std::string_view own = text;
  if (instruction.encoding == Encoding::Vopd || instruction.encoding == Encoding::Vopd3) {
    constexpr std::string_view separator = " :: ";
    const size_t split = own.find(separator);
    auto partner = std::make_shared<Instruction>(instruction);
    if (split == std::string_view::npos ||
        !Parser(*partner, literal, generation).parse(own.substr(split + separator.size())))
      return false;
    instruction.partner = std::move(partner);
    own = own.substr(0, split);
  }
  return Parser(instruction, literal, generation).parse(own);
}

} // namespace drywave::isa
