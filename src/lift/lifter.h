// The view that an instruction's semantics have of the machine: its operands, its modifiers and where control goes.
//
// Writes take effect when the instruction ends, so every read sees the old state, in both halves of a dual issue too.
// Each modifier must be asked for: one that nobody read makes the instruction unsupported.
#pragma once

#include "ir/float_expression.h"
#include "isa/instruction.h"
#include "lift/region.h"

#include <optional>
#include <span>

namespace drywave::lift {

using ir::as, ir::convert, ir::select;
using ir::Bool, ir::F16, ir::F32, ir::F64, ir::I32, ir::I64, ir::Mask, ir::U32, ir::U64;
using Dwords = std::vector<U32>;

/// What is known before an instruction is read. Code that is reached in two states is lifted twice.
struct State {
  uint32_t mode = 0;         ///< The MODE register.
  uint16_t indexedRoles = 0; ///< While GFX9 register indexing is on: bits for src0, src1, src2 and the destination.
  uint16_t vgprBanks = 0;    ///< As s_set_vgpr_msb left them.

  /// The bit of MODE with which GFX9 skips every vector instruction.
  static constexpr uint32_t skipsVectors = 1U << 28;

  bool dx10Clamp() const { return (mode >> 8 & 1) != 0; }
  bool ieee() const { return (mode >> 9 & 1) != 0; }
  bool fp16Overflow() const { return (mode >> 23 & 1) != 0; }
};

/// The format in which an instruction reads a constant. It decides the bits of 1.0 and where a literal goes.
enum class Reading : uint8_t { B16, F16, Bf16, B32, U64, I64, F64 };

/// Where control goes after an instruction.
struct Flow {
  ir::Op op = ir::Op::Jump;
  ir::Value operand = ir::none;
  std::optional<uint64_t> target; ///< In the image.
  State state;
};

class Lifter {
public:
  Lifter(ir::Builder& builder, const Machine& machine, State state);

  /// Emits the IR of `instruction`, or throws an Error that says why it cannot.
  Flow lift(const isa::Instruction& instruction);

  ir::Builder& builder() const { return *builder_; }
  const Machine& machine() const { return *machine_; }
  const target::Target& target() const { return *machine_->target; }
  unsigned waveSize() const { return machine_->descriptor.waveSize; }
  const isa::Instruction& instruction() const { return *instruction_; }
  const isa::Operand& operand(unsigned index) const;
  unsigned operandCount() const { return static_cast<unsigned>(instruction_->operands.size()); }

  template <typename T = U32>
  T constant(auto number) const {
    return ir::constant<T>(*builder_, number);
  }

  // Modifiers.
  std::optional<int64_t> modifier(std::string_view name);
  int64_t modifier(std::string_view name, int64_t absent) { return modifier(name).value_or(absent); }
  bool flag(std::string_view name) { return modifier(name, 0) != 0; }
  /// A named value; empty when the modifier is absent.
  std::string_view word(std::string_view name);

  // Operands, as raw bits: neg, abs, sext and halves are the caller's to apply.
  /// One dword of a register, or a constant in a format of at most 32 bits.
  U32 read(const isa::Operand& operand, Reading reading = Reading::B32, unsigned dword = 0);
  U64 read64(const isa::Operand& operand, Reading reading = Reading::U64);
  /// Every dword of a register range.
  Dwords readDwords(const isa::Operand& operand);
  Mask readMask(const isa::Operand& operand);

  /// A vector register changes in the lanes of `lanes`, or of EXEC. A scalar one needs a uniform value.
  void write(const isa::Operand& operand, std::span<const U32> dwords, std::optional<Mask> lanes = {});
  void write(const isa::Operand& operand, U32 value, std::optional<Mask> lanes = {});
  void write(const isa::Operand& operand, U64 value, std::optional<Mask> lanes = {});
  void writeMask(const isa::Operand& operand, Mask mask);

  /// The register that lies a uniform `index` past dword `dword` of the operand.
  U32 readIndexed(const isa::Operand& operand, U32 index, unsigned dword = 0);
  void writeIndexed(const isa::Operand& operand, U32 index, U32 value, unsigned dword = 0,
                    std::optional<Mask> lanes = {});
  /// The index that GFX9's register indexing adds to an operand, if any. A source's role is its number.
  std::optional<U32> registerIndex(const isa::Operand& operand, unsigned role);
  static constexpr unsigned destinationRole = 3;

  // Implicit operands.
  static isa::Operand special(isa::Special which, unsigned dwords = 1);
  Mask exec();
  void setExec(Mask mask);
  Mask vcc() { return readMask(special(isa::Special::Vcc, waveSize() / 32)); }
  Bool scc();
  void setScc(Bool value);
  U32 m0() { return read(special(isa::Special::M0)); }

  // Memory. `address` is a U32 for LDS and scratch, and otherwise a U64. See ir::AccessOperand for `room`.
  Dwords load(ir::Access access, Mask lanes, ir::Handle address, U32::Arg room = ~0U);
  void store(ir::Access access, Mask lanes, ir::Handle address, std::span<const U32> dwords, U32::Arg room = ~0U);
  /// Returns the old value. Four-byte atomics use the low halves.
  U64 atomic(ir::Access access, Mask lanes, ir::Handle address, U64 data, U64::Arg second = 0);

  // Control. Addresses are in the image, except that of `exit`.
  State state() const { return flow_.state; }
  void setState(State state) { flow_.state = state; }
  /// For a MODE that is only known when the code runs. It ends the region.
  void setMode(U32 mode);
  void jump(uint64_t address) { flow_.target = address; }
  void branch(Bool condition, uint64_t address);
  void exit(U64 absoluteAddress);
  /// End, Await or Yield.
  void finishWith(ir::Op terminator) { flow_.op = terminator; }
  /// Stops the wave if a uniform condition holds. The error gets the instruction's text and address.
  void stopIf(Bool condition, const Error& error);
  /// The absolute address of a place in the image.
  U64 absolute(uint64_t address) { return ir::input(*builder_, ir::Input::ImageAddress) + address; }

private:
  struct Write {
    ir::Register place;
    ir::Value value = ir::none, lanes = ir::none, index = ir::none;
  };

  void liftHalf(const isa::Instruction& instruction);
  const isa::Modifier* findModifier(std::string_view name);
  void commit(const Write& write);
  ir::Register place(const isa::Operand& operand, unsigned dword) const;
  ir::Register indexedPlace(const isa::Operand& operand, unsigned dword) const;
  ir::Value get(ir::Register place, ir::Type type, ir::Value index = ir::none);
  U32 readSpecial(const isa::Operand& operand, unsigned dword);
  void writeExecHalf(bool highHalf, U32 value);
  ir::Operands accessOperands(Mask lanes, ir::Handle address, U32::Arg room);

  ir::Builder* builder_;
  const Machine* machine_;
  const isa::Instruction* instruction_ = nullptr;
  uint64_t modifiersRead_ = 0;
  ir::Value exec_ = ir::none;
  std::vector<Write> writes_;
  Flow flow_;
};

/// `error`, followed by the instruction's text and address.
Error at(const isa::Instruction& instruction, const Error& error);

} // namespace drywave::lift
