#include "lift/memory/access.h"

#include "support/text.h"

namespace drywave::lift::memory {
namespace {

using ir::Scope;
using Half = isa::Operand::Half;

constexpr Shape loads[] = {
    {"ubyte u8", "u8", 1},
    {"sbyte i8", "i8", 1, true},
    {"ushort u16", "u16", 2},
    {"sshort i16", "i16", 2, true},
    {"dword b32", "b32", 4},
    {"dwordx2 b64", "b64", 8},
    {"dwordx3 b96", "b96", 12},
    {"dwordx4 b128", "b128", 16},
    {"ubyte_d16 d16_u8", "u8_d16", 1, false, Half::Low},
    {"sbyte_d16 d16_i8", "i8_d16", 1, true, Half::Low},
    {"short_d16 d16_b16", "u16_d16", 2, false, Half::Low},
    {"ubyte_d16_hi d16_hi_u8", "u8_d16_hi", 1, false, Half::High},
    {"sbyte_d16_hi d16_hi_i8", "i8_d16_hi", 1, true, Half::High},
    {"short_d16_hi d16_hi_b16", "u16_d16_hi", 2, false, Half::High},
};

constexpr Shape stores[] = {
    {"byte b8", "b8", 1},
    {"short b16", "b16", 2},
    {"dword b32", "b32", 4},
    {"dwordx2 b64", "b64", 8},
    {"dwordx3 b96", "b96", 12},
    {"dwordx4 b128", "b128", 16},
    {"byte_d16_hi d16_hi_b8", "b8_d16_hi", 1, false, Half::High},
    {"short_d16_hi d16_hi_b16", "b16_d16_hi", 2, false, Half::High},
};

/// Each generation has its own cache modifiers, and an instruction only ever shows those of its own.
struct Policy {
  Scope scope = Scope::Wave;
  bool nonTemporal = false;
};

Policy readPolicy(Lifter& lifter) {
  const bool glc = lifter.flag("glc"), dlc = lifter.flag("dlc"), slc = lifter.flag("slc"), scc = lifter.flag("scc");
  const bool sc0 = lifter.flag("sc0"), sc1 = lifter.flag("sc1"), nt = lifter.flag("nt");
  const std::string_view scope = lifter.word("scope"), hint = lifter.word("th");
  lifter.flag("nv");

  Policy policy{.nonTemporal = slc || nt || hint.contains("_NT") || hint.contains("_LU")};
  if (scc || (sc0 && sc1) || scope == "SCOPE_SYS")
    policy.scope = Scope::System;
  else if (glc || dlc || sc1 || scope == "SCOPE_DEV")
    policy.scope = Scope::Device;
  else if (sc0 || scope == "SCOPE_SE")
    policy.scope = Scope::Workgroup;
  return policy;
}

ir::Access accessOf(Lifter& lifter, ir::Space space, unsigned bytes, ir::Counter counter) {
  const Policy policy = readPolicy(lifter);
  return {.space = space,
          .bytes = static_cast<uint8_t>(bytes),
          .counter = counter,
          .scope = policy.scope,
          .nonTemporal = policy.nonTemporal};
}

} // namespace

ir::Access loadAccess(Lifter& lifter, ir::Space space, unsigned bytes) {
  return accessOf(lifter, space, bytes, ir::Counter::Load);
}

ir::Access storeAccess(Lifter& lifter, ir::Space space, unsigned bytes) {
  return accessOf(lifter, space, bytes, ir::Counter::Store);
}

ir::Access atomicAccess(Lifter& lifter, ir::Space space, unsigned bytes, ir::AtomicOp op) {
  ir::Access access = accessOf(lifter, space, bytes, returnsOldValue(lifter) ? ir::Counter::Load : ir::Counter::Store);
  access.atomic = op;
  // Before gfx12, glc and sc0 only ask for the old value, and every atomic happens in the device's cache or beyond.
  if (lifter.target().generation >= target::Generation::Gfx12)
    access.scope = std::max(access.scope, Scope::Workgroup);
  else
    access.scope = lifter.flag("sc1") || lifter.flag("scc") ? Scope::System : Scope::Device;
  return access;
}

bool returnsOldValue(Lifter& lifter) {
  // A hint that has no name shows as a number, whose lowest bit is the request.
  const std::string_view hint = lifter.word("th");
  const bool hinted = hint.empty() ? (lifter.modifier("th", 0) & 1) != 0 : hint.contains("RETURN");
  return hinted || lifter.flag("glc") || lifter.flag("sc0");
}

U32 addressFromM0(Lifter& lifter) {
  return (lifter.m0() & (std::bit_ceil(lifter.target().maxLdsBytes) - 1)) + lifter.modifier("offset", 0);
}

void controlCache(Lifter& lifter) {
  readPolicy(lifter);
  lifter.modifier("offset");
  lifter.flag("scale_offset");
}

Semantics fence(bool writesBack, bool invalidates, std::optional<Scope> scope) {
  return [=](Lifter& lifter) {
    const ir::Fence fence{writesBack, invalidates, scope.value_or(readPolicy(lifter).scope)};
    lifter.builder().add(ir::Op::Fence, ir::Type::None, {}, immediateOf(fence));
  };
}

std::span<const Shape> loadShapes() { return loads; }
std::span<const Shape> storeShapes() { return stores; }

Dwords extended(const Shape& shape, Dwords loaded) {
  if (shape.isSigned)
    loaded[0] = as<U32>(field(as<I32>(loaded[0]), 0, 8 * shape.bytes));
  return loaded;
}

void writeLoaded(Lifter& lifter, const isa::Operand& destination, const Shape& shape, Dwords loaded) {
  loaded = extended(shape, std::move(loaded));
  if (shape.half == Half::Whole)
    lifter.write(destination, loaded);
  else
    writeLoadedHalf(lifter, destination, shape.half == Half::High, loaded[0]);
}

void writeLoadedHalf(Lifter& lifter, const isa::Operand& destination, bool highHalf, U32 value) {
  const bool hasEcc = lifter.target().has(target::Feature::SramEcc) && !lifter.machine().eccOff;
  const U32 other = hasEcc ? lifter.constant(0) : lifter.read(destination);
  lifter.write(destination, highHalf ? (other & 0xffff) | (value << 16) : (other & 0xffff0000) | (value & 0xffff));
}

void writeLoadedToLds(Lifter& lifter, const Shape& shape, Dwords loaded) {
  // Less than a dword is extended to one, and three dwords take the room of four.
  const unsigned bytes = std::max<unsigned>(shape.bytes, 4);
  const U32 start = addressFromM0(lifter);
  lifter.store(ldsAccess(bytes, ir::Counter::Load), lifter.exec(),
               start + (laneId(lifter.builder()) * std::bit_ceil(bytes)), extended(shape, std::move(loaded)));
}

Dwords readStored(Lifter& lifter, const isa::Operand& source, const Shape& shape) {
  return shape.half == Half::High ? Dwords{lifter.read(source) >> 16} : lifter.readDwords(source);
}

std::string prefixed(std::string_view prefix, std::string_view names) {
  std::vector<std::string> pieces = split(names, ' ');
  for (std::string& piece : pieces)
    piece.insert(0, prefix);
  return join(pieces, " ");
}

} // namespace drywave::lift::memory
