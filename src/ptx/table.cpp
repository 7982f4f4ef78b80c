#include "ptx/table.h"

#include "ptx/translate.h"
#include "support/text.h"

#include <algorithm>

namespace drywave::ptx {
namespace {

using Words = std::vector<std::string>;

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (size_t place = 0; (place = text.find(from, place)) != std::string::npos; place += to.size())
    text.replace(place, from.size(), to);
}

/// The opcode, then the groups.
Words wordsOfForm(std::string_view form) {
  std::string text(form);
  replaceAll(text, "INT", "u16|u32|u64|SIGNED");
  replaceAll(text, "SIGNED", "s16|s32|s64");
  replaceAll(text, "BITS", "b16|b32|b64");
  replaceAll(text, "ROUND", "rn|rz|rm|rp");
  return split(text, ' ');
}

std::string_view choicesOf(std::string_view group) { return group.substr(0, group.find('?')); }

bool fits(const Instruction& instruction, const Words& groups, bool needsAllModifiers) {
  std::vector<std::string_view> left(instruction.modifiers.begin(), instruction.modifiers.end());
  for (const std::string& group : groups) {
    const auto found = std::ranges::find_if(left, [&](auto modifier) { return isOneOf(modifier, choicesOf(group)); });
    const bool skipsType =
        found != left.end() && needsAllModifiers && findType(*found) &&
        std::any_of(left.begin(), found, [](auto modifier) { return findType(modifier).has_value(); });
    if (found != left.end() && !skipsType)
      left.erase(found);
    else if (!group.ends_with('?'))
      return false;
  }
  return left.empty() || !needsAllModifiers;
}

/// The meaning of a line of the table.
class PlainInstruction {
public:
  PlainInstruction(Words groups, std::string_view operands, std::string_view expression)
      : groups_(std::move(groups)), operands_(split(operands, ' ')), expression_(expression) {
    std::erase(operands_, "");
  }

  void operator()(Operation& op) const {
    std::vector<Type> types;
    std::string expression = withModifiers(op, types);
    std::vector<Value> results;
    size_t index = 0;
    char source = 0;
    for (const std::string_view word : operands_) {
      if (word == "=") {
        source = 'a';
        continue;
      }
      const Fit fit = word.ends_with('+') ? Fit::OrWider : Fit::Exact;
      const Type type = typeOf(word.substr(0, word.find('+')), types);
      if (source == 0)
        results.push_back(op.destination(index++, type, fit));
      else
        replaceAll(expression, std::string{'$', source++}, op.source(index++, type, fit));
    }
    for (const std::string_view name : {"$T", "$S", "$W"})
      if (expression.contains(name))
        replaceAll(expression, name, hipName(typeOf(name.substr(1), types)));
    op.assign(std::move(results), expression);
  }

private:
  /// Takes the modifiers. Those that are types go to `types`, and the others into the expression.
  std::string withModifiers(Operation& op, std::vector<Type>& types) const {
    Words flags;
    for (const std::string& group : groups_) {
      const std::string_view modifier = op.takeOne(choicesOf(group));
      if (const std::optional<Type> type = findType(modifier))
        types.push_back(*type);
      else if (!modifier.empty() && modifier != group)
        flags.push_back(enumerator(modifier));
    }
    std::string expression = expression_;
    if (flags.empty()) {
      replaceAll(expression, "<$M>", "");
      replaceAll(expression, ", $M", "");
      replaceAll(expression, " | $M", "");
    }
    replaceAll(expression, "$M", join(flags, " | "));
    return expression;
  }

  static Type typeOf(std::string_view name, const std::vector<Type>& types) {
    if (name == "T" || name == "S")
      return types.at(name == "T" ? 0 : 1);
    if (name == "U")
      return isUntyped(types.at(0)) ? types[0] : integerType(bitsOf(types[0]));
    if (name == "W")
      return integerType(2 * bitsOf(types.at(0)), isSigned(types[0]));
    return findType(name).value();
  }

  Words groups_, operands_;
  std::string expression_;
};

} // namespace

void Table::add(std::string_view form, std::string_view operands, std::string_view expression) {
  const Words words = wordsOfForm(form);
  const Words groups(words.begin() + 1, words.end());
  entries_[words.front()].push_back({groups, true, PlainInstruction(groups, operands, expression)});
}

void Table::add(std::string_view form, Meaning meaning) {
  const Words words = wordsOfForm(form);
  entries_[words.front()].push_back({{words.begin() + 1, words.end()}, false, std::move(meaning)});
}

void Table::addSpecialRegister(std::string name, Type type, std::string expression) {
  specialRegisters_[std::move(name)] = {type, std::move(expression)};
}

void Table::lower(Operation& operation) const {
  const Instruction& instruction = operation.instruction();
  const auto found = entries_.find(instruction.opcode);
  if (found == entries_.end())
    throw unsupported("the instruction is not supported: it is unknown, newer than sm_89, or has no translation");
  for (const Entry& entry : found->second)
    if (fits(instruction, entry.groups, entry.takesAllModifiers))
      return entry.meaning(operation);
  throw unsupported(
      "this form is not supported: its modifiers are unknown, do not go together, or are newer than sm_89");
}

const Table::SpecialRegister* Table::findSpecialRegister(const std::string& name) const {
  const auto found = specialRegisters_.find(name);
  return found == specialRegisters_.end() ? nullptr : &found->second;
}

std::vector<std::string> Table::opcodes() const {
  Words names;
  names.reserve(entries_.size());
  for (const auto& [name, entries] : entries_)
    names.push_back(name);
  std::ranges::sort(names);
  return names;
}

const Table& Table::instance() {
  static const Table table = [] {
    Table all;
    addIntegerInstructions(all);
    addVideoInstructions(all);
    addFloatInstructions(all);
    addComparisons(all);
    addConversions(all);
    addMoves(all);
    addMemoryInstructions(all);
    addControlFlow(all);
    addSpecialRegisters(all);
    addWarpInstructions(all);
    addMatrixInstructions(all);
    addImageInstructions(all);
    return all;
  }();
  return table;
}

std::vector<std::string> opcodes() { return Table::instance().opcodes(); }

} // namespace drywave::ptx
