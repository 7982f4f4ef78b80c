// The instructions of one function, and the ways between them.
#pragma once

#include "isa/effects.h"
#include "support/bytes.h"
#include "support/small_vector.h"

#include <functional>

namespace drywave::isa {

/// Machine code, wherever it is kept.
struct Code {
  const target::Target* target = nullptr;
  unsigned waveSize = 64;
  /// The bytes from an address to the end of their segment. Empty where there is no code.
  std::function<ByteView(uint64_t address)> from;
};

/// Where compiled functions find the address to return to.
inline constexpr Registers returnAddress{30, 2};

enum class Transfer : uint8_t {
  None,
  Branch, ///< To `target` or on.
  Jump,   ///< To `target`, also when it is built from s_getpc. Without one: a return, or a jump through a table.
  Call,   ///< Of `target`, if that is known. It comes back to the next instruction.
  End,
};

Transfer transferOf(const Instruction& instruction);
/// Where an instruction goes that holds the distance itself.
std::optional<uint64_t> relativeTargetOf(const Instruction& instruction);

/// An instruction in its place.
struct Step {
  Instruction instruction;
  Effects effects;
  Transfer transfer = Transfer::None;
  std::optional<uint64_t> target;
  uint8_t vgprMsbs = 0; ///< As `Decoder` takes them.
  SmallVector<uint32_t, 2> successors, predecessors;

  /// Whether it is a jump or call whose target only a run decides.
  bool isIndirect() const { return (transfer == Transfer::Jump || transfer == Transfer::Call) && !target; }
  bool jumpsThrough(Registers pair) const {
    return transfer == Transfer::Jump && !target && Registers::of(instruction.operands[0], 64) == pair;
  }
};

/// Code is found by following it from the entry, since data and padding may lie between instructions, and hand-written
/// functions state no size. Callees have graphs of their own.
class ControlFlow {
public:
  /// `end`, where it is known, is the address after the function: what the compiler knew to be unreachable leads there.
  ControlFlow(const Code& code, uint64_t entry, std::optional<uint64_t> end = {});

  /// The entry comes first. An instruction that is reached with two settings of the VGPR banks is two steps.
  const std::vector<Step>& steps() const { return steps_; }
  const Step& operator[](uint32_t index) const { return steps_[index]; }
  uint32_t size() const { return static_cast<uint32_t>(steps_.size()); }

  /// Whether the step can be reached in another way than from just one step that leads nowhere else.
  bool startsBlock(uint32_t index) const;

  /// The addresses that are reached but hold no instruction.
  const std::vector<uint64_t>& gaps() const { return gaps_; }

private:
  class Explorer;

  std::vector<Step> steps_;
  std::vector<uint64_t> gaps_;
};

} // namespace drywave::isa
