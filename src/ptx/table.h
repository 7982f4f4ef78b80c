// What each instruction means. A plain one is a line:
//
//     table.add("div rn|rz|rm|rp ftz? f32", "T = T T", "div<$M>($a, $b)");
//
// The *form* is the opcode and its groups of modifiers. "|" parts the choices of a group, and "?" makes it optional.
// Each modifier must fall into a group, types in their order and others in any. The first form that fits is taken.
//
// INT, SIGNED, BITS and ROUND stand for the integer types from 16 bits on, the signed and the untyped ones, and the
// four roundings.
//
// The *operands* give the type of each destination, then "=", then that of each source:
//
//     T, S        the first and the second type among the modifiers
//     U           the unsigned integer as wide as T, whose arithmetic wraps
//     W           the integer twice as wide as T
//     u32, pred   that type
//     T+          the same, in a register that may be wider
//
// The *expression* is HIP, and may call the library in share/ptx. $a, $b, $c and $d are the sources; $T, $S and $W name
// types; $M is the modifiers that were chosen or optional and are not types, as in "Rz | Ftz".
#pragma once

#include "ptx/operation.h"

#include <functional>
#include <unordered_map>

namespace drywave::ptx {

class Table {
public:
  using Meaning = std::function<void(Operation&)>;

  struct SpecialRegister {
    Type type;
    std::string expression;
  };

  void add(std::string_view form, std::string_view operands, std::string_view expression);
  /// For an instruction of another shape, which takes its modifiers itself. `form` is the opcode, with any groups that
  /// an instruction must match to come here, as in "cp async"; those are not taken.
  void add(std::string_view form, Meaning meaning);
  /// `name` is as in "%tid.x".
  void addSpecialRegister(std::string name, Type type, std::string expression);

  void lower(Operation& operation) const;
  const SpecialRegister* findSpecialRegister(const std::string& name) const;
  std::vector<std::string> opcodes() const;

  static const Table& instance();

private:
  struct Entry {
    std::vector<std::string> groups;
    bool takesAllModifiers = false;
    Meaning meaning;
  };

  std::unordered_map<std::string, std::vector<Entry>> entries_;
  std::unordered_map<std::string, SpecialRegister> specialRegisters_;
};

// The families, each in a file of its own.
void addIntegerInstructions(Table& table);
void addVideoInstructions(Table& table);
void addFloatInstructions(Table& table);
void addComparisons(Table& table);
void addConversions(Table& table);
void addMoves(Table& table);
void addMemoryInstructions(Table& table);
void addControlFlow(Table& table);
void addSpecialRegisters(Table& table);
void addWarpInstructions(Table& table);
void addMatrixInstructions(Table& table);
void addImageInstructions(Table& table);

} // namespace drywave::ptx
