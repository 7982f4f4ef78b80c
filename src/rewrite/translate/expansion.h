// Writes the instructions that stand in for one of the original, as formulas on values:
//
//     x.write(destination, ((a >> 16) & 1) + b);
//
// Each operator emits a vector instruction whose result is a temporary, and a temporary is used again as soon as no
// value refers to it. Constants and AccVGPRs are moved to where an encoding can reach them.
#pragma once

#include "isa/spelling.h"
#include "rewrite/base/rewriter.h"

namespace drywave::rewrite {

class Expansion;
class VirtualLds;

/// 32 bits in each lane: a constant, or a register of any file.
struct Value {
  Value(uint32_t number = 0) : constant(number) {}
  Value(Expansion& expansion, isa::Registers where) : owner(&expansion), place(where) {}

  bool isConstant() const { return place.empty(); }
  bool is(uint32_t number) const { return isConstant() && constant == number; }
  std::string str() const;

  Expansion* owner = nullptr;
  isa::Registers place;
  uint32_t constant = 0;
  std::shared_ptr<const isa::Registers> lease; ///< Keeps a temporary from being handed out.
};

using Values = std::vector<Value>;

/// A comparison, which is made when it is used.
struct Test {
  std::string_view relation; ///< As in "lt_u32".
  Value a, b;
};

// On unsigned numbers.
Value operator&(Value a, Value b);
Value operator|(Value a, Value b);
Value operator^(Value a, Value b);
Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator<<(Value a, Value count);
Value operator>>(Value a, Value count);
Value min(Value a, Value b);

/// Some bits of MODE, and what an expansion needs in them.
struct ModeField {
  unsigned offset, width, value;
};
inline constexpr ModeField roundToNearest{0, 4, 0}, keepF32Denormals{4, 2, 3}, flushF32Denormals{4, 2, 0},
    keepF16Denormals{6, 2, 3};

/// What holds throughout a group of functions.
struct Surroundings {
  struct Mode {
    unsigned floats = 0;
    bool fp16Overflow = false;

    bool operator==(const Mode&) const = default;
  };

  std::optional<Mode> mode;        ///< Empty if it can change.
  const VirtualLds* lds = nullptr; ///< Null where LDS is real.
};

class Expansion {
public:
  Expansion(Patch& patch, const Surroundings& surroundings) : patch_(patch), surroundings_(surroundings) {}
  Expansion(const Expansion&) = delete;

  /// For taking registers. Lines must go through `emit`.
  Patch& patch() const { return patch_; }
  const VirtualLds* virtualLds() const { return surroundings_.lds; }
  const target::Target& source() const { return patch_.site().function().rewriter().source(); }

  // The instruction that is replaced.
  const isa::Instruction& instruction() const { return patch_.site().instruction(); }
  std::string_view mnemonic() const { return instruction().mnemonic; }
  const isa::Operand& operand(size_t index) const { return instruction().operands.at(index); }
  isa::Registers registers(size_t index) const { return isa::Registers::of(operand(index), patch_.waveSize()); }
  /// Its operands as the text has them.
  std::vector<std::string> operandTexts() const;
  Error refusal(std::string_view reason) const { return patch_.site().refusal(reason); }

  // Its modifiers. One that no rule has asked for is refused.
  int64_t modifier(std::string_view name, int64_t absent = 0);
  /// The text of those with these names, each after a space.
  std::string modifiers(isa::Spellings names);
  /// The same for all that nobody has asked for yet.
  std::string otherModifiers();

  /// Emits a vector instruction. Modifiers follow the mnemonic, as in "v_add_u32 clamp".
  template <typename... Sources>
  Value compute(std::string_view operation, Sources... sources) {
    std::array<Value, sizeof...(Sources)> list{Value(std::move(sources))...};
    return computeFrom(operation, list, false);
  }
  /// The same for an instruction whose short encoding takes a literal first.
  Value computeShort(std::string_view operation, Value a, Value b);
  /// The lanes in which the test holds. The next test overwrites them.
  isa::Registers lanesWhere(Test test);
  Value select(isa::Registers lanes, Value ifSet, Value ifClear);
  Value select(Test test, Value ifTrue, Value ifFalse);
  Value field(Value value, unsigned offset, unsigned width);
  /// The low halves of two values, in one.
  Value packHalves(Value low, Value high);
  Value lane();
  /// What the lane with four times this number holds. Inactive lanes give zero.
  Value fetch(const Value& laneTimesFour, Value value, unsigned offset = 0);

  Value temporary();
  Value inVgpr(Value value);
  Value read(isa::Registers registers, unsigned dword = 0) { return {*this, part(registers, dword)}; }
  Values readAll(isa::Registers registers);
  /// To a VGPR or an AccVGPR.
  void write(isa::Registers destination, Value value);
  void writeAll(isa::Registers destination, const Values& values);

  template <typename... Args>
  void emit(fmt::format_string<Args...> format, Args&&... args) {
    flush();
    patch_.emit(format, std::forward<Args>(args)...);
  }
  void loadAddress(isa::Registers pair, uint64_t address) {
    flush();
    patch_.loadAddress(pair, address);
  }
  void place(std::string_view label);
  /// Runs `body` with all lanes active, and tells it where EXEC is kept.
  void inAllLanes(const std::function<void(isa::Registers exec)>& body);

  /// Until the expansion ends.
  void require(std::initializer_list<ModeField> fields);
  /// MODE's FP16_OVFL, as zero or one.
  Value fp16Overflow();

  void finish();

private:
  Value computeFrom(std::string_view operation, std::span<Value> sources, bool takesLiteral);
  /// Returns the operands' text, each after a comma.
  std::string reachable(std::span<Value> sources, bool takesLiteral, bool readsMask = false);
  Value inSgpr(uint32_t constant);
  Value defer(std::string_view mnemonic, std::string rest);
  void flush();

  /// The last instruction is held back, so that `write` can give it its destination.
  struct Deferred {
    std::string mnemonic, rest;
    isa::Registers result;
  };

  Patch& patch_;
  const Surroundings& surroundings_;
  std::vector<std::shared_ptr<const isa::Registers>> temporaries_;
  std::array<Value, 3> constants_; ///< The last few that went to SGPRs.
  unsigned constantsMade_ = 0;
  isa::Registers tested_;
  std::optional<Deferred> deferred_;
  std::string modeRestorer_;
  uint32_t modifiersAsked_ = 0;
};

} // namespace drywave::rewrite
