// How gfx90a's memory instructions and scratch differ from those of later CDNA.
//
// gfx90a has one L2, so a store has reached the whole device once it is waited for, and its code does not show which
// stores are atomic. gfx942 has an L2 for each die. Every store is therefore written through.
#include "rewrite/translate/rules.h"
#include "support/text.h"

namespace drywave::rewrite {
namespace {

void withCacheBits(Expansion& x) {
  const isa::Effects& effects = x.patch().site().step().effects;
  const bool glc = x.modifier("glc") != 0, streams = x.modifier("slc") != 0, scc = x.modifier("scc") != 0;
  std::string mnemonic(x.mnemonic()), bits;
  if (effects.is(isa::Atomic))
    bits = glc ? " sc0 sc1" : " sc1"; // Here glc asks for the old value.
  else if (!mnemonic.starts_with("scratch") && (effects.is(isa::Stores) || scc || (glc && !streams)))
    bits = " sc0 sc1";
  if (streams)
    bits += " nt";
  if (x.modifier("lds") != 0 && x.instruction().encoding == isa::Encoding::Flat)
    mnemonic.insert(mnemonic.rfind('_'), "_lds");
  else if (x.modifier("lds") != 0)
    bits += " lds";
  x.emit("{} {}{}{}", mnemonic, join(x.operandTexts()), x.otherModifiers(), bits);
}

bool hasCacheBits(const isa::Instruction& instruction) {
  return isa::findModifier(instruction, {"glc", "slc", "scc", "lds"}) != nullptr;
}

bool writesFlatScratch(const isa::Instruction& instruction) {
  if (instruction.operands.empty() || instruction.encoding == isa::Encoding::Sopc)
    return false;
  return isa::Registers::of(instruction.operands[0], 64).overlaps({isa::FlatScratchLow, 2});
}

/// Hardware now sets FLAT_SCRATCH. The instruction still runs, for its SCC.
void discardResult(Expansion& x) {
  std::vector<std::string> operands = x.operandTexts();
  operands[0] = x.patch().sgprs(x.registers(0).count).str();
  x.emit("{} {}", x.mnemonic(), join(operands));
}

} // namespace

void addCdna2Memory(Rules& rules) {
  if (!rules.loses(target::MatrixUnit::Cdna2))
    return;
  rules.add("buffer_wbinvl1{,_vol}", [](Expansion& x) { x.emit("buffer_inv sc1"); });
  rules.add("buffer_invl2", [](Expansion& x) { x.emit("buffer_inv sc0 sc1"); });
  rules.add("buffer_wbl2", [](Expansion& x) { x.emit("buffer_wbl2 sc0 sc1"); });
  rules.add("{flat,global,scratch,buffer,tbuffer}_load_*", withCacheBits, hasCacheBits);
  rules.add("{flat,global,scratch,buffer,tbuffer}_{store_[bsdf],atomic_}*", withCacheBits);
  rules.add("s_{add_u32,addc_u32,mov_b32,mov_b64}", discardResult, writesFlatScratch);
}

// Scratch is laid out alike on both. So the old registers can describe the wave's own part, at an offset of zero.
void supplyScratchRegisters(Kernel& kernel) {
  const object::KernelDescriptor& old = kernel.original().descriptor;
  kernel.descriptor.privateSegmentBuffer = kernel.descriptor.flatScratchInit = false;
  if (!old.privateSegment)
    return;
  const auto placed = [&](Initial value) { return placeOf(value, old, kernel.function().rewriter().source()); };
  Patch& patch = kernel.atEntry();
  if (const isa::Registers buffer = placed(Initial::PrivateSegmentBuffer); !buffer.empty()) {
    constexpr uint32_t swizzled = 1U << 31, addsLane = 1 << 23, groupsOf64 = 3 << 21, plainChannels = 0xfac;
    patch.borrow(scc);
    patch.emit("s_mov_b32 {}, flat_scratch_lo", part(buffer, 0));
    patch.emit("s_or_b32 {}, flat_scratch_hi, {:#x}", part(buffer, 1), swizzled);
    patch.emit("s_mov_b32 {}, -1", part(buffer, 2));
    patch.emit("s_mov_b32 {}, {:#x}", part(buffer, 3), addsLane | groupsOf64 | plainChannels);
  }
  if (const isa::Registers base = placed(Initial::FlatScratchInit); !base.empty())
    patch.emit("s_mov_b64 {}, flat_scratch", base);
  patch.emit("s_mov_b32 {}, 0", placed(Initial::ScratchWaveOffset));
}

} // namespace drywave::rewrite
