// The classes of instructions that the hardware's rules speak of.
#pragma once

#include "isa/instruction.h"
#include "target/target.h"

namespace drywave::isa {

/// An instruction has any number of these.
enum Trait : uint32_t {
  // Its unit. A flat instruction is in VectorMemory alone.
  ScalarAlu = 1U << 0, ///< Branches and waits too.
  ScalarMemory = 1U << 1,
  VectorAlu = 1U << 2,
  VectorMemory = 1U << 3,
  DataShare = 1U << 4, ///< ds_*.

  // What it does with memory.
  Loads = 1U << 5, ///< Into its first operand, as an atomic does that returns the old value.
  Stores = 1U << 6,
  Atomic = 1U << 7,
  DirectLds = 1U << 8, ///< Moves data between memory and LDS, past the registers.
  WideStore = 1U << 9, ///< Reads over 8 bytes a lane, and is late to do it.

  // Vector ALU.
  Transcendental = 1U << 10,
  Dot = 1U << 11,
  Dpp = 1U << 12,
  LaneMove = 1U << 13,      ///< v_readlane, v_readfirstlane and v_writelane.
  ShiftedResult = 1U << 14, ///< Puts its result in an upper part of the register.
  AccRead = 1U << 15,
  AccWrite = 1U << 16,

  // Matrix products. One of the next three says which multipliers they use.
  Matrix = 1U << 17,
  NarrowMatrix = 1U << 18, ///< The manuals' XDL.
  FloatMatrix = 1U << 19,  ///< Their SGEMM.
  DoubleMatrix = 1U << 20, ///< Their DGEMM.
  SmallMatrix = 1U << 21,  ///< Of 4 by 4 blocks.

  EarlyM0 = 1U << 22,   ///< Reads M0 before the scalar instruction just ahead of it has written it.
  SetsVskip = 1U << 23, ///< Through s_setreg.
};

using Traits = uint32_t;

Traits traitsOf(const Instruction& instruction, const target::Target& target);

/// How long a matrix product keeps its unit, in the steps that its hazards count: passes of four cycles on CDNA, and on
/// gfx1250 the slots in which other vector instructions run beside it.
unsigned passesOf(const Instruction& instruction, Traits traits, const target::Target& target);

} // namespace drywave::isa
