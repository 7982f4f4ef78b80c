// LDS instructions as buffer instructions on a workgroup's slot.
//
// The waves of a workgroup share one L1, which serves them in order, so the accesses need no cache bits.
#include "rewrite/translate/atomic_update.h"
#include "rewrite/translate/rules.h"
#include "rewrite/translate/virtual_lds.h"
#include "support/text.h"

namespace drywave::rewrite {
namespace {

/// What follows ds_read_, ds_write2_ and their like.
std::string_view shapeOf(const Expansion& x) { return x.mnemonic().substr(x.mnemonic().find('_', 3) + 1); }

void load(Expansion& x) { LdsAccess(x).load(shapeOf(x), x.registers(0), x.read(x.registers(1)), x.modifier("offset")); }
void store(Expansion& x) {
  LdsAccess(x).store(shapeOf(x), x.registers(1), x.read(x.registers(0)), x.modifier("offset"));
}

/// The offsets of an instruction with two addresses.
std::array<uint32_t, 2> offsetsOf(Expansion& x) {
  const uint32_t unit = (x.mnemonic().ends_with("b64") ? 8 : 4) * (x.mnemonic().contains("st64") ? 64 : 1);
  return {static_cast<uint32_t>(x.modifier("offset0")) * unit, static_cast<uint32_t>(x.modifier("offset1")) * unit};
}

void loadPair(Expansion& x) {
  LdsAccess lds(x);
  const auto [first, second] = offsetsOf(x);
  const unsigned dwords = x.registers(0).count / 2;
  const Value address = x.read(x.registers(1)), later = lds.sum(address, second);
  lds.load(shapeOf(x), part(x.registers(0), 0, dwords), address, first);
  lds.load(shapeOf(x), part(x.registers(0), dwords, dwords), later, 0);
}

void storePair(Expansion& x) {
  LdsAccess lds(x);
  const auto [first, second] = offsetsOf(x);
  lds.store(shapeOf(x), x.registers(1), x.read(x.registers(0)), first);
  if (second != first)
    lds.store(shapeOf(x), x.registers(2), x.read(x.registers(0)), second);
}

void accessByLane(Expansion& x) {
  LdsAccess lds(x);
  const Value address = lds.addressByLane(x.modifier("offset"), 4);
  if (x.mnemonic().contains("read"))
    lds.load("b32", x.registers(0), address, 0);
  else
    lds.store("b32", x.registers(0), address, 0);
}

/// The operands of an atomic, after its result if it has one.
struct Atomic {
  explicit Atomic(Expansion& x) : returns(x.mnemonic().contains("_rtn")), lds(x) {
    const size_t first = returns ? 1 : 0;
    address = lds.sum(x.read(x.registers(first)), x.modifier("offset"));
    for (size_t index = first + 1; index < x.instruction().operands.size(); ++index)
      data.push_back(x.registers(index));
  }

  bool returns;
  LdsAccess lds;
  Value address;
  std::vector<isa::Registers> data;
};

void atomic(Expansion& x, std::string_view operation) {
  Atomic atomic(x);
  // In LDS the value to compare with comes first, and in a buffer last.
  const unsigned dwords = atomic.data[0].count, count = atomic.data.size();
  const isa::Registers data = x.patch().vgprs(dwords * count);
  for (unsigned index = 0; index < count; ++index)
    x.writeAll(part(data, index * dwords, dwords), x.readAll(atomic.data[count - 1 - index]));
  const bool namesWidth = dwords == 2 && !operation.ends_with("f64");
  atomic.lds.emit(fmt::format("buffer_atomic_{}{}", operation, namesWidth ? "_x2" : ""), data, atomic.address,
                  atomic.returns ? " sc0" : "");
  if (atomic.returns)
    x.writeAll(x.registers(0), x.readAll(part(data, 0, dwords)));
}

using Formula = Value (*)(Expansion& x, const Value& old, const Value& a, const Value& b);

void update(Expansion& x, Formula formula) {
  Atomic atomic(x);
  if (x.mnemonic().ends_with("bf16"))
    x.require({roundToNearest, keepF32Denormals});
  const Value old = updateAtomically(
      x, [&](auto mnemonic, auto data, auto modifiers) { atomic.lds.emit(mnemonic, data, atomic.address, modifiers); },
      [&](const Value& before) { return formula(x, before, x.read(atomic.data.front()), x.read(atomic.data.back())); });
  if (atomic.returns)
    x.write(x.registers(0), old);
}

/// A number wins over any NaN.
Value extreme(Expansion& x, std::string_view mnemonic, const Value& old, const Value& a) {
  const Value both = x.compute(mnemonic, old, a);
  return x.select({"u_f32", a, a}, old, x.select({"u_f32", old, old}, a, both));
}

/// A pointer into LDS is moved to the slot.
void flatAccess(Expansion& x) {
  const size_t index = x.patch().site().step().effects.is(isa::Loads) ? 1 : 0;
  const isa::Registers pointer = x.registers(index), moved = x.patch().vgprs(2), aperture = x.patch().sgprs(2);
  const isa::Registers slot = part(x.virtualLds()->descriptor(x), 0, 2);
  x.writeAll(moved, {min(x.read(pointer), x.virtualLds()->bytes()), 0});
  x.emit("v_lshl_add_u64 {0}, {0}, 0, {1}\ns_mov_b64 {2}, src_shared_base", moved, slot, aperture);
  const isa::Registers inLds = x.lanesWhere({"eq_u32", x.read(aperture, 1), x.read(pointer, 1)});
  for (const unsigned dword : {0, 1})
    x.write(part(moved, dword), x.select(inLds, x.read(moved, dword), x.read(pointer, dword)));
  std::vector<std::string> operands = x.operandTexts();
  operands[index] = moved.str();
  x.emit("{} {}{}", x.mnemonic(), join(operands), x.otherModifiers());
}

bool reachesMemory(const isa::Instruction& instruction) {
  return !isa::containsAny(instruction.mnemonic, {"permute", "swizzle", "_nop", "_gws_"});
}

} // namespace

void addVirtualAccesses(Rules& rules) {
  if (!rules.hasVirtualLds)
    return;
  rules.add("ds_read_{u8,i8,u16}{,_d16,_d16_hi}", load);
  rules.add("ds_read_{i16,b32,b64,b96,b128}", load);
  rules.add("ds_write_{b8,b16,b8_d16_hi,b16_d16_hi,b32,b64,b96,b128}", store);
  rules.add("ds_read2{,st64}_{b32,b64}", loadPair);
  rules.add("ds_write2{,st64}_{b32,b64}", storePair);
  rules.add("ds_{read,write}_addtid_b32", accessByLane);
  rules.add("flat_*", flatAccess);
  rules.add("s_barrier", [](Expansion& x) { x.emit("s_waitcnt vmcnt(0)\ns_barrier"); });

  constexpr std::pair<std::string_view, std::string_view> native[] = {
      {"ds_add{,_rtn}_u*", "add"},       {"ds_sub{,_rtn}_u*", "sub"},      {"ds_inc{,_rtn}_u*", "inc"},
      {"ds_dec{,_rtn}_u*", "dec"},       {"ds_min{,_rtn}_i*", "smin"},     {"ds_max{,_rtn}_i*", "smax"},
      {"ds_min{,_rtn}_u*", "umin"},      {"ds_max{,_rtn}_u*", "umax"},     {"ds_and{,_rtn}_b*", "and"},
      {"ds_or{,_rtn}_b*", "or"},         {"ds_xor{,_rtn}_b*", "xor"},      {"ds_wrxchg_rtn_b*", "swap"},
      {"ds_cmpst{,_rtn}_b*", "cmpswap"}, {"ds_add{,_rtn}_f32", "add_f32"}, {"ds_add{,_rtn}_f64", "add_f64"},
      {"ds_min{,_rtn}_f64", "min_f64"},  {"ds_max{,_rtn}_f64", "max_f64"}, {"ds_pk_add{,_rtn}_f16", "pk_add_f16"},
  };
  for (const auto& [pattern, operation] : native)
    rules.add(pattern, [operation](Expansion& x) { atomic(x, operation); });

  using V = const Value&;
  const std::pair<std::string_view, Formula> looped[] = {
      {"ds_rsub{,_rtn}_u32", [](Expansion&, V old, V a, V) { return a - old; }},
      {"ds_mskor{,_rtn}_b32", [](Expansion&, V old, V a, V b) { return (old & (a ^ ~0U)) | b; }},
      {"ds_min{,_rtn}_f32", [](Expansion& x, V old, V a, V) { return extreme(x, "v_min_f32", old, a); }},
      {"ds_max{,_rtn}_f32", [](Expansion& x, V old, V a, V) { return extreme(x, "v_max_f32", old, a); }},
      {"ds_cmpst{,_rtn}_f32", [](Expansion& x, V old, V a, V b) { return x.select({"eq_f32", old, a}, b, old); }},
      {"ds_wrap_rtn_b32", [](Expansion& x, V old, V a, V b) { return x.select({"ge_u32", old, a}, old - a, old + b); }},
      {"ds_pk_add{,_rtn}_bf16", [](Expansion& x, V old, V a, V) { return addBfloats(x, old, a); }},
  };
  for (const auto& [pattern, formula] : looped)
    rules.add(pattern, [formula](Expansion& x) { update(x, formula); });

  rules.add("ds_*", [](Expansion& x) { throw x.refusal("virtual LDS has no such operation"); }, reachesMemory);
}

} // namespace drywave::rewrite
