// An operation's modifiers and statements. Its operands are in operands.cpp.
#include "ptx/operation.h"

#include "ptx/lowering.h"

#include <algorithm>
#include <cctype>

namespace drywave::ptx {

Operation::Operation(RoutineLowering& routine, const Instruction& instruction)
    : routine_(routine), instruction_(instruction), modifiersTaken_(instruction.modifiers.size()),
      operandsTaken_(instruction.operands.size()) {
  if (instruction.guard)
    guard_ = registerValue(*instruction.guard, Type::Pred, Fit::Exact);
}

std::span<const target::Target* const> Operation::targets() const { return routine_.module().options().targets; }
Program& Operation::program() { return routine_.module().program(); }
Routine& Operation::routine() { return routine_.routine(); }

std::string_view Operation::takeOne(std::string_view choices) {
  for (size_t i = 0; i < modifiersTaken_.size(); ++i) {
    if (!modifiersTaken_[i] && isOneOf(instruction_.modifiers[i], choices)) {
      modifiersTaken_[i] = true;
      return instruction_.modifiers[i];
    }
  }
  return {};
}

std::string_view Operation::requireOne(std::string_view choices) {
  const std::string_view modifier = takeOne(choices);
  if (modifier.empty())
    throw unsupported("this form is not supported: it needs a modifier out of {}", choices);
  return modifier;
}

Space Operation::takeSpace(std::string_view choices) { return findSpace(takeOne(choices)).value_or(Space::Generic); }

unsigned Operation::takeVectorLength() {
  const std::string_view modifier = takeOne("v2|v4");
  return modifier.empty() ? 1 : modifier[1] - '0';
}

const Operand& Operation::operand(size_t index) {
  if (index >= operandCount())
    throw invalidInput("operand {} is missing", index + 1);
  operandsTaken_[index] = true;
  return instruction_.operands[index];
}

Value Operation::state(std::string_view name, Type type) { return routine_.state(name, type); }

std::string Operation::input(const Value& value) {
  inputs_.push_back(value);
  return fmt::format("${}", inputs_.size() - 1);
}

void Operation::assign(std::vector<Value> results, std::string_view expression) {
  // Inputs are numbered as they appear, so that instructions of one form have one text.
  Statement statement{.results = std::move(results)};
  std::vector<size_t> used;
  statement.expression = substituteInputs(expression, [&](size_t index) {
    const size_t number = std::ranges::find(used, index) - used.begin();
    if (number == used.size()) {
      used.push_back(index);
      statement.inputs.push_back(inputs_.at(index));
    }
    return fmt::format("${}", number);
  });
  append(std::move(statement));
}

void Operation::append(Statement statement) {
  statement.line = instruction_.line;
  statement.origin = &instruction_;
  if (guard_ && statement.kind != Statement::Kind::Label) {
    statement.guard = guard_;
    statement.guardIsNegated = instruction_.guard->prefix == '!';
  }
  routine().statements.push_back(std::move(statement));
}

void Operation::finish() const {
  for (size_t i = 0; i < modifiersTaken_.size(); ++i)
    if (!modifiersTaken_[i])
      throw unsupported("the modifier .{} is not supported here", instruction_.modifiers[i]);
  if (operandCount() == 4 && isOneOf(instruction_.opcode, "min|max") && instruction_.has("f32"))
    throw unsupported("a third source is not supported: it is newer than sm_89");
  for (size_t i = 0; i < operandsTaken_.size(); ++i)
    if (!operandsTaken_[i])
      throw invalidInput("operand {} is one too many", i + 1);
}

std::string enumerator(std::string_view modifier) {
  std::string name;
  bool startsWord = true;
  for (const unsigned char letter : modifier) {
    if (std::isalnum(letter))
      name += static_cast<char>(startsWord ? std::toupper(letter) : letter);
    startsWord = !std::isalnum(letter);
  }
  return name;
}

} // namespace drywave::ptx
