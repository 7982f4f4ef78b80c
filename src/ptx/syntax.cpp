#include "ptx/syntax.h"

#include <algorithm>
#include <bit>

namespace drywave::ptx {

bool isOneOf(std::string_view word, std::string_view choices) {
  for (size_t start = 0, end = 0; start < choices.size(); start = end + 1) {
    end = std::min(choices.find('|', start), choices.size());
    if (choices.substr(start, end - start) == word)
      return true;
  }
  return false;
}

uint64_t Operand::bitsAs(Type type) const {
  if (kind == Kind::Integer && type == Type::Pred)
    return bits != 0;
  if (kind == Kind::Integer && !isNativeFloat(type))
    return bitsOf(type) < 64 ? bits & ((uint64_t{1} << bitsOf(type)) - 1) : bits;
  // NVIDIA's assembler keeps a single's bits even where a double is needed.
  if (kind == Kind::Single && isOneOf(nameOf(type), "f32|b32|f64|b64"))
    return bits;

  const double value =
      kind == Kind::Integer ? static_cast<double>(static_cast<int64_t>(bits)) : std::bit_cast<double>(bits);
  if (type == Type::F32 || type == Type::B32)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type == Type::F64 || type == Type::B64)
    return std::bit_cast<uint64_t>(value);
  throw invalidInput("{} constant cannot stand for a .{} value",
                     kind == Kind::Integer ? "an integer" : "a floating-point", nameOf(type));
}

std::string Instruction::name() const {
  std::string text = opcode;
  for (const std::string& modifier : modifiers)
    text += '.' + modifier;
  return text;
}

bool Instruction::has(std::string_view choices) const {
  return std::ranges::any_of(modifiers, [&](const std::string& modifier) { return isOneOf(modifier, choices); });
}

} // namespace drywave::ptx
