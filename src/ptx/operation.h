// One instruction while it is lowered. Its meaning asks for modifiers and operands, which come as pieces of HIP, and
// puts those together into an expression:
//
//     const std::string value = op.source(1, Type::B32), lane = op.source(2, Type::U32);
//     op.assign(op.destination(0, Type::B32), fmt::format("readLane({}, {})", value, lane));
//
// Operands are checked against the type that is asked for. A modifier or an operand that the meaning never asked for
// makes the instruction an error, so none is ever ignored. Errors get their place from the caller.
#pragma once

#include "ptx/program.h"
#include "target/target.h"

namespace drywave::ptx {

class RoutineLowering;

/// How the size of a register must fit the type. Loads, stores and conversions take wider registers too.
enum class Fit : uint8_t { Exact, OrWider };

struct Address {
  Space space = Space::Generic; ///< Generic, Global, Constant, Shared or Local.
  std::string base;             ///< A U64; a U32 in shared and local memory.
  std::string offset;           ///< An S32, or empty.

  /// As the library's `Pointer<space>`, such as "at<Shared>($0, $1)".
  std::string pointer() const;
};

class Operation {
public:
  Operation(RoutineLowering& routine, const Instruction& instruction);

  const Instruction& instruction() const { return instruction_; }
  std::span<const target::Target* const> targets() const;
  Program& program();
  Routine& routine();
  RoutineLowering& lowering() { return routine_; }

  // Modifiers. `choices` is a list such as "rn|rz|rm|rp"; the first modifier that is in it, and not yet taken, is
  // taken.

  bool take(std::string_view choices) { return !takeOne(choices).empty(); }
  /// Empty if there is none.
  std::string_view takeOne(std::string_view choices);
  /// The instruction is unsupported if there is none.
  std::string_view requireOne(std::string_view choices);
  Type requireType(std::string_view choices) { return *findType(requireOne(choices)); }
  /// Generic if there is none.
  Space takeSpace(std::string_view choices);
  /// The length that .v2 or .v4 gives, else 1.
  unsigned takeVectorLength();

  // Operands, by their position or as a part of another operand.

  size_t operandCount() const { return instruction_.operands.size(); }
  const Operand& operand(size_t index);

  /// A register, constant, special register or a variable's address, as a primary expression of `hipName(type)`.
  std::string source(const Operand& operand, Type type, Fit fit = Fit::Exact);
  std::string source(size_t index, Type type, Fit fit = Fit::Exact) { return source(operand(index), type, fit); }
  /// The elements of {a, b} or of a vector register. One element may stand without braces.
  std::vector<std::string> sources(const Operand& operand, Type type, size_t count, Fit fit = Fit::Exact);
  /// The same as one `Vector<type, count>`.
  std::string vectorSource(const Operand& operand, Type type, size_t count, Fit fit = Fit::Exact);
  /// An operand that must be an integer constant.
  uint64_t integer(size_t index);
  /// Of [a+4] in `space`. A generic address comes back as a global one where it can be no other.
  Address address(const Operand& operand, Space space);
  /// The U64 of a texture or surface: a register, or the contents of a .texref or .surfref variable.
  std::string handle(const Operand& operand);

  Value destination(const Operand& operand, Type type, Fit fit = Fit::Exact);
  Value destination(size_t index, Type type, Fit fit = Fit::Exact) { return destination(operand(index), type, fit); }
  std::vector<Value> destinations(const Operand& operand, Type type, size_t count, Fit fit = Fit::Exact);
  /// The d and p of "d|p". Without a p, it is a discarded predicate.
  std::pair<const Operand&, Value> splitPredicate(const Operand& operand);

  /// A local that the routine keeps for itself, such as the carry flag. It is made when it is first asked for.
  Value state(std::string_view name, Type type);
  /// Any value, as a piece of an expression.
  std::string input(const Value& value);

  // Statements. Each stands under the instruction's guard, and takes the inputs that its expression mentions.

  /// The expression's type must convert to that of the result.
  void assign(const Value& result, std::string_view expression) { assign(std::vector{result}, expression); }
  /// Several results take a struct or a vector apart, as a structured binding does.
  void assign(std::vector<Value> results, std::string_view expression);
  void perform(std::string_view expression) { assign(std::vector<Value>{}, expression); }
  void append(Statement statement);

  /// Fails if a modifier or an operand is left.
  void finish() const;

private:
  std::vector<Operand> elementsOf(const Operand& operand, size_t count) const;
  std::string namedSource(const Operand& operand, Type type, Fit fit);
  Value registerValue(const Operand& operand, Type type, Fit fit);
  std::string addressIn(const Variable& variable, Type type);

  RoutineLowering& routine_;
  const Instruction& instruction_;
  std::vector<bool> modifiersTaken_, operandsTaken_;
  std::vector<Value> inputs_;
  std::optional<Value> guard_;
};

/// A modifier as the library spells it: "rz" is "Rz", and "acq_rel" is "AcqRel".
std::string enumerator(std::string_view modifier);

} // namespace drywave::ptx
