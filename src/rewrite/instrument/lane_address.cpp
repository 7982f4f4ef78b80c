// An address is a sum of an instruction's operands, which is done here again in the vector unit.
#include "isa/spelling.h"
#include "rewrite/instrument/probe.h"

#include <charconv>

namespace drywave::rewrite {
namespace {

using isa::Encoding;
using isa::Registers;
using target::Generation;

/// The mnemonics that have a scaled offset end in the size of their data, in bits.
unsigned bytesOf(std::string_view mnemonic) {
  const std::string_view digits = mnemonic.substr(mnemonic.find_last_not_of("0123456789") + 1);
  unsigned bits = 0;
  std::from_chars(digits.begin(), digits.end(), bits);
  return bits / 8 * (mnemonic.contains("_pk_") ? 2 : 1);
}

class AddressSum {
public:
  AddressSum(Patch& patch, Registers sum)
      : patch_(patch), instruction_(patch.site().instruction()), effects_(patch.site().step().effects),
        generation_(patch.site().function().rewriter().destination().generation), sum_(sum), term_(patch.vgprs(2)),
        carry_(patch.laneMask()) {}

  void emit() {
    if (instruction_.encoding == Encoding::Flat)
      addFlat();
    else if (instruction_.encoding == Encoding::Ds)
      addLds();
    else if (instruction_.encoding == Encoding::Smem)
      addScalar();
    else
      addBuffer();
    addConstant(isa::modifierOr(instruction_, "offset", 0));
    if (instruction_.encoding == Encoding::Ds || instruction_.mnemonic.starts_with("scratch_"))
      patch_.emit("v_mov_b32 {}, 0", part(sum_, 1));
  }

private:
  size_t last() const { return instruction_.operands.size() - 1; }
  size_t firstSource() const { return effects_.is(isa::Loads) ? 1 : 0; }
  Registers operand(size_t index) const { return Registers::of(instruction_.operands[index], patch_.waveSize()); }
  bool has(std::string_view flag) const { return isa::findModifier(instruction_, {flag}) != nullptr; }
  unsigned scale() const { return has("scale_offset") ? bytesOf(instruction_.mnemonic) : 1; }

  void addTerm() {
    patch_.emit("v_add_co_u32 {0}, {1}, {0}, {2}", part(sum_, 0), carry_, part(term_, 0));
    patch_.emit("{0} {1}, {2}, {1}, {3}, {2}", generation_ == Generation::Gfx9 ? "v_addc_co_u32" : "v_add_co_ci_u32",
                part(sum_, 1), carry_, part(term_, 1));
  }

  void addConstant(int64_t value) {
    if (value == 0)
      return;
    patch_.emit("v_mov_b32 {}, {}\nv_mov_b32 {}, {}", part(term_, 0), static_cast<int32_t>(value), part(term_, 1),
                value >> 32);
    addTerm();
  }

  /// On gfx1250, VGPRs from 256 on are in banks that must be switched to.
  void copy(Registers to, Registers from) {
    const unsigned bank = from.isVector() ? (from.first - isa::Vgpr0) / 256 : 0;
    if (bank == 0)
      patch_.emit("v_mov_b32 {}, {}", to, from);
    else
      patch_.emit("s_set_vgpr_msb {}\nv_mov_b32 {}, v{}\ns_set_vgpr_msb {}", bank, to, from.first % 256, bank << 8);
  }

  /// Of one or two registers, or of none.
  void add(Registers value, unsigned scale = 1, bool isSigned = false) {
    if (value.empty())
      return;
    copy(part(term_, 0), part(value, 0));
    if (value.count == 2)
      copy(part(term_, 1), part(value, 1));
    else if (scale != 1 || isSigned)
      patch_.emit("v_mul_hi_{0}32 {1}, {2}, {3}\nv_mul_lo_u32 {2}, {2}, {3}", isSigned ? 'i' : 'u', part(term_, 1),
                  part(term_, 0), scale);
    else
      patch_.emit("v_mov_b32 {}, 0", part(term_, 1));
    addTerm();
  }

  void addRegisterOrConstant(size_t index) {
    if (const isa::Operand& source = instruction_.operands[index];
        source.kind == isa::Operand::Kind::Immediate || source.kind == isa::Operand::Kind::InlineInteger)
      addConstant(source.value);
    else
      add(operand(index), scale());
  }

  void addBaseOf(Registers descriptor) {
    patch_.emit("v_mov_b32 {0}, {1}\nv_mov_b32 {2}, {3}\nv_bfe_u32 {2}, {2}, 0, {4}", part(term_, 0),
                part(descriptor, 0), part(term_, 1), part(descriptor, 1), generation_ == Generation::Gfx1250 ? 25 : 16);
    addTerm();
  }

  void addFlat() {
    add(operand(firstSource()), scale(), generation_ == Generation::Gfx1250);
    if (!instruction_.operands.back().isVector())
      add(operand(last()));
  }

  void addLds() {
    add(operand(firstSource()));
    addConstant(isa::modifierOr(instruction_, "offset0", 0) * bytesOf(instruction_.mnemonic) *
                (isa::containsAny(instruction_.mnemonic, {"st64", "stride64"}) ? 64 : 1));
  }

  void addScalar() {
    if (instruction_.mnemonic.starts_with("s_buffer"))
      addBaseOf(operand(1));
    else
      add(operand(1));
    addRegisterOrConstant(2);
  }

  void addBuffer() {
    const Registers coordinates = operand(last() - 2), descriptor = operand(last() - 1);
    addBaseOf(descriptor);
    addRegisterOrConstant(last());
    if (has("offen"))
      add(part(coordinates, coordinates.count - 1));
    if (has("idxen")) {
      patch_.emit("v_bfe_u32 {0}, {1}, 16, 14\nv_mul_lo_u32 {0}, {0}, {2}", part(term_, 0), part(descriptor, 1),
                  part(coordinates, 0));
      add(part(term_, 0));
    }
  }

  Patch& patch_;
  const isa::Instruction& instruction_;
  const isa::Effects& effects_;
  Generation generation_;
  Registers sum_, term_, carry_;
};

} // namespace

bool accessesMemory(const isa::Step& step) {
  return step.effects.is(isa::Loads | isa::Stores | isa::DirectLds) &&
         !isa::containsAny(step.instruction.mnemonic, {"permute", "swizzle", "time"});
}

bool hasLaneAddress(const Site& site) {
  const isa::Instruction& instruction = site.instruction();
  const bool isGfx1250 = site.function().rewriter().destination().generation == Generation::Gfx1250;
  return accessesMemory(site.step()) && instruction.encoding != Encoding::Image &&
         !isa::containsAny(instruction.mnemonic,
                           {"addtid", "async", "append", "consume", "ordered", "_gs_reg", "s_scratch", "store_lds"}) &&
         !(isGfx1250 && isa::findModifier(instruction, {"idxen"}) != nullptr);
}

void emitLaneAddress(Patch& patch, Registers address) {
  patch.emit("v_mov_b32 {}, 0\nv_mov_b32 {}, 0", part(address, 0), part(address, 1));
  if (hasLaneAddress(patch.site()))
    AddressSum(patch, address).emit();
}

} // namespace drywave::rewrite
