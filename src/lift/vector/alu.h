// The operands of a vector ALU instruction as typed values, with every modifier applied.
//
// A source passes through register indexing, DPP, the choice of a part (SDWA, op_sel, a true16 half), then abs and
// neg. A result passes through omod and clamp, and goes to its part of the destination in the lanes that DPP leaves.
// A modifier that is absent emits nothing.
#pragma once

#include "lift/vector/dpp.h"
#include "lift/vector/types.h"

namespace drywave::lift {

class VectorAlu {
public:
  /// Which of its two results a packed instruction is computing.
  enum class Element : uint8_t { Unpacked, Low, High };

  /// The first `destinations` operands are written, and the others are the sources.
  explicit VectorAlu(Lifter& lifter, unsigned destinations = 1);

  Lifter& lifter() const { return *lifter_; }
  /// For overriding MODE until the instruction ends.
  ir::ModeScope& mode() { return mode_; }
  /// For F32 arithmetic that stands in for a 16-bit format.
  void useNearestWithDenormals() {
    mode_.round(ir::Rounding::NearestEven);
    mode_.flushDenormals(ir::Format::F32, false);
  }
  /// Whether the clamp bit is set. Floats and 16-bit integers obey it when written; wider integers have to ask.
  bool clamps() { return lifter_->flag("clamp"); }

  /// A Bool, an integer or a float of any width. Past the sources in the text come the implicit ones: VCC for a Bool,
  /// and otherwise the destination, as an accumulator.
  template <typename T>
  T source(unsigned index);
  /// One dword of a source, after DPP and before any other modifier.
  U32 sourceDword(unsigned index, unsigned dword = 0, Reading reading = Reading::B32);
  /// A source of a mixed-precision instruction, which op_sel_hi makes an F32 or a `Half`: F16 or Bf16.
  template <typename Half>
  F32 mixedSource(unsigned index);
  /// From now on, sources are this element of a pair, as op_sel, op_sel_hi, neg_lo and neg_hi make it.
  void selectElement(Element element) { element_ = element; }

  /// Writes an integer or a float of any width.
  template <typename T>
  void write(T result);
  template <typename T>
  void write(Flagged<T> result) {
    write(result.value);
    lifter_->writeMask(lifter_->operand(1), lanes().where(result.flag));
  }
  /// Writes the two results of a packed instruction.
  template <typename T>
  void writePair(T lowResult, T highResult);
  /// Writes a 16-bit result to one half of the destination, and keeps the other.
  template <typename T>
  void writeHalf(T result, bool highHalf);
  /// Writes whole registers, with no modifier but DPP's.
  void writeDwords(std::span<const U32> dwords);

  /// The lanes that take part: those of EXEC that DPP does not leave out.
  Mask lanes() const { return dpp_ ? dpp_->lanes() : lifter_->exec(); }

private:
  /// The part of a register that SDWA names.
  struct Part {
    unsigned offset = 0, width = 32;
  };

  bool isImplicit(unsigned index) const { return destinations_ + index >= lifter_->operandCount(); }
  const isa::Operand& sourceOperand(unsigned index) const;
  bool modifierBit(std::string_view name, unsigned index, int64_t absent = 0);
  std::optional<Part> sdwaPart(std::string_view modifier);

  U32 source16(unsigned index, Reading reading);
  U32 source32(unsigned index);
  U64 source64(unsigned index, Reading reading);
  U32 sdwaSource(unsigned index, U32 whole);
  bool readsHighElement(unsigned index);
  template <typename T>
  T withSign(T value, unsigned index);

  /// The result after omod and clamp, as bits.
  template <typename T>
  auto finish(T result);
  template <typename F>
  F withOutputModifier(F result);
  template <typename F>
  F withClamp(F result);
  U32 oldDestination(unsigned dword = 0);
  bool destinationIsHighHalf();
  bool keepsOtherHalf() const;
  U32 merged(U32 bits, Part part);
  void write16(U32 bits);
  void write32(U32 bits);

  Lifter* lifter_;
  unsigned destinations_;
  unsigned sources_; ///< With the implicit ones that have been read.
  Element element_ = Element::Unpacked;
  std::optional<Dpp> dpp_;
  ir::ModeScope mode_;
};

} // namespace drywave::lift
