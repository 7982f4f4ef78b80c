// A PTX module as it was written. The parser knows no instruction, so it reads those of any PTX version; the lowering
// gives them a meaning, or refuses them.
#pragma once

#include "ptx/type.h"
#include "support/bytes.h"
#include "support/error.h"

#include <array>
#include <vector>

namespace drywave::ptx {

/// Whether `word` is in a list such as "rn|rz|rm|rp".
bool isOneOf(std::string_view word, std::string_view choices);

struct Operand {
  enum class Kind : uint8_t {
    Name,    ///< A register, variable, function or label, perhaps with an offset: %r1, %tid.x, table+4.
    Integer, ///< Constant expressions are already evaluated.
    Double,
    Single,  ///< 0f3F800000.
    Sink,    ///< _
    Vector,  ///< {a, b}
    List,    ///< (a, b)
    Address, ///< [a+4], and [texture, {x, y}]
    Pair,    ///< d|p
    Element, ///< table[a+1]: the name, and the index as the one element.
  };

  Kind kind = Kind::Name;
  char prefix = 0; ///< '!' or '-' before a name.
  std::string name;
  std::string component; ///< What follows the name's dot: "x", "b0".
  uint64_t bits = 0;     ///< A constant, or a name's offset.
  std::vector<Operand> elements;

  bool isConstant() const { return kind == Kind::Integer || kind == Kind::Double || kind == Kind::Single; }
  /// A constant as a value of `type`.
  uint64_t bitsAs(Type type) const;
};

struct Instruction {
  unsigned line = 0;
  unsigned scope = 0; ///< An index into the function's scopes.
  std::optional<Operand> guard;
  std::string opcode;                 ///< Up to the first dot.
  std::vector<std::string> modifiers; ///< Without their dots, types included.
  std::vector<Operand> operands;

  /// The opcode with its modifiers.
  std::string name() const;
  /// Whether a modifier is among `choices`.
  bool has(std::string_view choices) const;
};

enum class Linkage : uint8_t { Internal, Visible, Weak, External };

/// A part of an initialiser that only the loader can fill in.
struct InitialAddress {
  uint64_t offset = 0; ///< In the variable.
  std::string name;    ///< Of a variable or function.
  int64_t addend = 0;
  uint64_t mask = 0; ///< Not zero if only that byte of the address is meant.
};

struct Variable {
  unsigned line = 0;
  std::string name;
  Space space = Space::Register;
  Linkage linkage = Linkage::Internal;
  Type type = Type::B32;
  bool isOpaque = false; ///< A .texref, .samplerref or .surfref. It holds a 64-bit handle.
  bool isArray = false;
  unsigned vectorLength = 1;
  uint64_t elements = 1;         ///< The product of the dimensions; zero for an array of unknown size.
  uint64_t alignment = 1;        ///< At least that of an element.
  std::optional<uint64_t> range; ///< %r<8> declares %r0 to %r7.
  size_t position = 0;           ///< In a function, how many instructions precede it.
  Bytes contents;                ///< The first bytes, as the initialiser sets them.
  std::vector<InitialAddress> addresses;

  uint64_t size() const { return elements * vectorLength * bytesOf(type); }
};

struct Signature {
  std::vector<Variable> results, parameters;
};

struct Label {
  enum class Kind : uint8_t { Code, BranchTargets, CallTargets, Prototype };

  unsigned line = 0;
  std::string name;
  Kind kind = Kind::Code;
  size_t position = 0; ///< The index of the instruction that follows.
  std::vector<std::string> targets;
  Signature prototype;
};

/// What a pair of braces declares.
struct Scope {
  unsigned parent = 0; ///< The first scope is the function's body, and its own parent.
  std::vector<Variable> variables;
  std::vector<Label> labels;
};

/// One between a function's parameters and its body, such as `.maxntid 256, 1, 1`.
struct Directive {
  unsigned line = 0;
  std::string name; ///< Without its dot.
  std::vector<uint64_t> values;
};

struct Function {
  unsigned line = 0;
  std::string name;
  bool isKernel = false;
  Linkage linkage = Linkage::Internal;
  Signature signature;
  std::vector<Directive> directives;
  std::vector<Scope> scopes; ///< Empty for a declaration.
  std::vector<Instruction> instructions;
  std::string aliasOf; ///< The function that `.alias` makes this one another name for.

  bool hasBody() const { return !scopes.empty(); }
};

struct Module {
  std::string fileName; ///< For messages.
  std::vector<Variable> variables;
  std::vector<Function> functions; ///< One for each name: a definition replaces its declarations.

  /// "FILE:LINE", for `Error::within`.
  std::string place(unsigned line) const { return fmt::format("{}:{}", fileName, line); }
};

/// `bytes` may be UTF-8 or UTF-16, with or without a byte order mark, and may end in NULs. Errors name `fileName` and
/// the line.
Module parse(std::string_view bytes, std::string fileName);

} // namespace drywave::ptx
