// New code at one place of a function.
#pragma once

#include "isa/liveness.h"

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

/// Registers print as assembly names them.
template <>
struct fmt::formatter<drywave::isa::Registers> : fmt::formatter<fmt::string_view> {
  auto format(const drywave::isa::Registers& registers, format_context& context) const {
    return formatter<fmt::string_view>::format(registers.str(), context);
  }
};

namespace drywave::rewrite {

class Site;

inline constexpr isa::Registers scc{isa::Scc, 1}, m0{isa::M0, 1};
inline constexpr isa::Registers allSgprs{0, isa::VccLow}, allVgprs{isa::Vgpr0, isa::AccVgpr0 - isa::Vgpr0},
    allAccVgprs{isa::AccVgpr0, isa::RegisterCount - isa::AccVgpr0};
/// Where compiled functions keep the top of the stack.
inline constexpr isa::Registers stackPointer{32, 1};

/// `count` of the registers, from the one at `index` on.
inline isa::Registers part(isa::Registers registers, unsigned index, unsigned count = 1) {
  return {static_cast<uint16_t>(registers.first + index), static_cast<uint16_t>(count)};
}

/// Lines of assembly for the destination, and the registers that they may use. The lines need neither wait states nor
/// waits for the registers that they load, since both are added afterwards. Control must leave them at their end.
class Patch {
public:
  enum class Place : uint8_t { Entry, Before, Instead, After };

  /// An instruction, a label with its colon, or with `pair` the making of an address.
  struct Line {
    std::string text;
    isa::Registers pair{};
    uint64_t address = 0;
    bool isCode = false; ///< The address is that of old code, and stands for its new place.
  };

  Patch(Site& site, Place place);

  Site& site() const { return *site_; }
  unsigned waveSize() const;
  isa::Registers exec() const { return isa::Registers::mask(isa::ExecLow, waveSize()); }
  isa::Registers vcc() const { return isa::Registers::mask(isa::VccLow, waveSize()); }
  /// "b32" or "b64", for the scalar instructions that work on lane masks.
  std::string_view maskType() const { return waveSize() == 64 ? "b64" : "b32"; }

  /// Temporaries, aligned as operands of their size must be, and free in all lanes until the patch ends. They are dead
  /// registers, or else ones that the kernel gains, or else ones that are saved around the patch; never one that the
  /// site's instruction names.
  isa::Registers vgprs(unsigned count = 1);
  isa::Registers accVgprs(unsigned count = 1);
  isa::Registers sgprs(unsigned count = 1);
  isa::Registers laneMask() { return sgprs(waveSize() / 32); }

  /// Lets the lines change these very registers, which may be SCC, VCC, M0 or EXEC. What is live in them is saved
  /// before the first line and put back after the last. Numbered ones must be borrowed before temporaries are taken.
  void borrow(isa::Registers registers);

  /// One line, or several with newlines between them.
  template <typename... Args>
  void emit(fmt::format_string<Args...> format, Args&&... args) {
    add(fmt::format(format, std::forward<Args>(args)...));
  }
  void add(std::string_view lines);
  /// A name that no other label of the patch has: `emit("s_cbranch_execz {}", label)`, `emit("{}:", label)`.
  std::string newLabel();
  /// Puts into two SGPRs where `address` of the image lies at run time. It borrows SCC.
  void loadAddress(isa::Registers pair, uint64_t address);

private:
  friend class Emitter;
  class Spiller;

  struct Wrapping {
    std::string before, after;
  };

  isa::Registers take(isa::Register file, unsigned count);
  /// The lines, with the saving and restoring around them.
  std::vector<Line> finish() &&;
  void wrap(const Wrapping& wrapping);
  Wrapping keepSpecialRegisters();
  Wrapping keepSgprs();
  Wrapping suspendIndexing() const;

  Site* site_;
  Place place_;
  isa::RegisterSet live_;  ///< What must hold afterwards what it held before.
  isa::RegisterSet named_; ///< By the instruction.
  isa::RegisterSet taken_, saved_;
  std::vector<Line> lines_;
  unsigned labels_ = 0;
};

} // namespace drywave::rewrite
