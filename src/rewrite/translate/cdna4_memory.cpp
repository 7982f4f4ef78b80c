// The memory instructions that gfx950 adds: transposing reads of LDS, wide loads into LDS, and an atomic.
#include "rewrite/translate/alu.h"
#include "rewrite/translate/atomic_update.h"
#include "rewrite/translate/rules.h"
#include "rewrite/translate/virtual_lds.h"
#include "support/text.h"

#include <bit>

namespace drywave::rewrite {
namespace {

/// Each lane gives the address of a run of N elements. Element e of a lane's result is one element of the run of its
/// e-th source lane. The sources lie in the lane's own row of 16, and 16 / N apart.
void readTransposed(Expansion& x, unsigned width) {
  const isa::Registers destination = x.registers(0);
  const unsigned count = destination.count * 32 / width, step = 16 / count, bytes = width > 8 || width == 6 ? 2 : 1;
  Values results(destination.count);
  x.inAllLanes([&](isa::Registers /*exec*/) {
    LdsAccess lds(x);
    Value lane = x.lane();
    const Value firstSource = ((lane & 48) | ((lane & 15) >> std::countr_zero(count))) << 2;
    Value bit = x.compute("v_mul_u32_u24", std::move(lane) & (count - 1), width);
    // Six bits can straddle two bytes. The last element does not, and its load must not leave the run.
    const Value byte = width == 6 ? min(bit >> 3, 10) : bit >> 3;
    bit = width < 8 ? bit - (byte << 3) : 0;

    constexpr unsigned together = 4;
    for (unsigned first = 0; first < count; first += together) {
      Values elements;
      for (unsigned index = first; index < first + together; ++index)
        elements.push_back(x.fetch(firstSource, x.read(x.registers(1)), 4 * step * index));
      for (Value& element : elements) {
        element = std::move(element) + byte;
        lds.load(bytes == 2 ? "u16" : "u8", element.place, element, x.modifier("offset"));
      }
      for (unsigned index = first; index < first + together; ++index) {
        Value element = std::move(elements[index - first]);
        if (width < 8)
          element = x.compute("v_bfe_u32", std::move(element), bit, width);
        const unsigned dword = index * width / 32, shift = index * width % 32;
        results[dword] = shift == 0 ? element : x.compute("v_lshl_or_b32", element, shift, std::move(results[dword]));
        if (shift + width > 32)
          results[dword + 1] = element >> (32 - shift);
      }
    }
  });
  x.writeAll(destination, results);
}

bool goesToLds(const isa::Instruction& instruction) {
  return instruction.mnemonic.contains("_lds_") || isa::findModifier(instruction, {"lds"}) != nullptr;
}

/// The instruction's wait now covers only the load, so the store is waited for at once.
void copyThroughRegisters(Expansion& x, std::string_view modifiers) {
  std::string mnemonic(x.mnemonic());
  if (const size_t at = mnemonic.find("_lds"); at != std::string::npos)
    mnemonic.erase(at, 4);
  const unsigned dwords = mnemonic.contains("dwordx") ? mnemonic.back() - '0' : 1;
  const isa::Registers data = x.patch().vgprs(dwords);
  x.emit("{} {}, {}{}", mnemonic, data, join(x.operandTexts()), modifiers);
  LdsAccess lds(x);
  lds.store(fmt::format("b{}", 32 * dwords), data, lds.addressByLane(x.modifier("offset"), 4 * std::bit_ceil(dwords)),
            0);
  if (x.virtualLds() == nullptr)
    x.emit("s_waitcnt lgkmcnt(0)");
}

/// Four loads of a dword fill the same 1,024 bytes, still in the background. In each, four neighbouring lanes share the
/// work of one lane of the original.
void copyByDwords(Expansion& x, std::string_view modifiers) {
  const bool isBuffer = x.mnemonic().starts_with("buffer");
  const isa::Registers given = x.registers(0), quarter = x.patch().sgprs(2);
  x.patch().borrow(m0);
  x.inAllLanes([&](isa::Registers exec) {
    const Value lane = x.lane(), source = lane & 60, within = (lane & 3) << 2;
    std::array<isa::Registers, 4> addresses;
    for (unsigned load = 0; load < addresses.size(); ++load) {
      const isa::Registers address = addresses[load] = x.patch().vgprs(given.count);
      for (unsigned dword = 0; dword < given.count; ++dword)
        x.write(part(address, dword), x.fetch(source, x.read(given, dword), 64 * load));
    }
    std::vector<std::string> operands = x.operandTexts();
    for (unsigned load = 0; load < addresses.size(); ++load) {
      const isa::Registers address = addresses[load];
      x.emit("s_lshr_b64 {0}, {1}, {2}\ns_bitreplicate_b64_b32 {0}, {3}", quarter, exec, 16 * load, part(quarter, 0));
      x.emit("s_bitreplicate_b64_b32 exec, {}", part(quarter, 0));
      // An offset that is out of range must stay so.
      if (given.count == 1)
        x.emit("v_add_u32 {0}, {0}, {1} clamp", address, within.place);
      else
        x.emit("v_add_co_u32 {0}, {2}, {0}, {3}\nv_addc_co_u32 {1}, {2}, {1}, 0, {2}", part(address, 0),
               part(address, 1), quarter, within.place);
      operands[0] = address.str();
      x.emit("{} {}{}{}", isBuffer ? "buffer_load_dword" : "global_load_lds_dword", join(operands), modifiers,
             isBuffer ? " lds" : "");
      x.emit("s_add_u32 m0, m0, 256");
    }
  });
}

void copyToLds(Expansion& x) {
  x.modifier("lds");
  const std::string modifiers = x.otherModifiers();
  const bool isBuffer = x.mnemonic().starts_with("buffer");
  const bool byOffsetAlone = x.modifier("offen") != 0 && x.modifier("idxen") == 0 && x.modifier("offset") == 0;
  if (x.virtualLds() != nullptr || !x.mnemonic().ends_with("x4") || (isBuffer && !byOffsetAlone))
    return copyThroughRegisters(x, modifiers);
  x.patch().borrow(scc);
  if (!isBuffer)
    return copyByDwords(x, modifiers);

  // No lane can do another's work if the descriptor adds the lane's number.
  constexpr unsigned addsLaneBit = 23;
  const std::string byLane = x.patch().newLabel(), done = x.patch().newLabel();
  x.emit("s_bitcmp1_b32 {}, {}\ns_cbranch_scc1 {}", part(x.registers(1), 3), addsLaneBit, byLane);
  copyByDwords(x, modifiers);
  x.emit("s_branch {}", done);
  x.place(byLane);
  copyThroughRegisters(x, modifiers);
  x.place(done);
}

void addBfloatsAtomically(Expansion& x) {
  x.require({roundToNearest, keepF32Denormals});
  const bool returns = x.modifier("sc0") != 0;
  const std::string addressing = x.otherModifiers();
  const std::vector<std::string> operands = x.operandTexts();
  const auto access = [&](std::string_view mnemonic, isa::Registers data, std::string_view modifiers) {
    x.emit("{} {}, {}{}{}", mnemonic, data, join(std::span(operands).subspan(1)), addressing, modifiers);
  };
  const Value old =
      updateAtomically(x, access, [&](const Value& before) { return addBfloats(x, before, x.read(x.registers(0))); });
  if (returns)
    x.write(x.registers(0), old);
}

} // namespace

void addCdna4Memory(Rules& rules) {
  if (rules.hasVirtualLds)
    rules.add("{buffer,global,scratch}_load_*", copyToLds, goesToLds);
  if (!rules.loses(target::MatrixUnit::Cdna4))
    return;
  rules.add("{buffer_load,global_load_lds}_dwordx{3,4}", copyToLds, goesToLds);
  rules.add("ds_read_b64_tr_b16", [](Expansion& x) { readTransposed(x, 16); });
  rules.add("ds_read_b64_tr_b8", [](Expansion& x) { readTransposed(x, 8); });
  rules.add("ds_read_b96_tr_b6", [](Expansion& x) { readTransposed(x, 6); });
  rules.add("ds_read_b64_tr_b4", [](Expansion& x) { readTransposed(x, 4); });
  rules.add("buffer_atomic_pk_add_bf16", addBfloatsAtomically);
}

} // namespace drywave::rewrite
