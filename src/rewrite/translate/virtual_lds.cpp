#include "rewrite/translate/virtual_lds.h"

#include "rewrite/translate/translate.h"
#include "support/bits.h"

#include <bit>

namespace drywave::rewrite {
namespace {

// What the waves of a workgroup share in the real LDS.
constexpr unsigned liveWavesAt = 0, lockAt = 4, slotAt = 8;

/// A flat access is kept to the slot's size, but then reaches its offset and its own bytes further.
constexpr uint32_t flatReach = 4096 + 16;
constexpr uint32_t lineBytes = 128;

/// Runs `write` on a patch that has no instruction to replace.
void expand(Patch& patch, const std::function<void(Expansion&)>& write) {
  const Surroundings none;
  Expansion x(patch, none);
  patch.borrow(scc);
  write(x);
  x.finish();
}

/// Jumps unless the first lane has `expected`.
void skipUnless(Expansion& x, const Value& value, unsigned expected, std::string_view label) {
  x.emit("s_cmp_eq_u64 {}, 0", x.lanesWhere({"eq_u32", value, expected}));
  x.emit("s_cbranch_scc1 {}", label);
}

/// As buffer instructions spell a shape of LDS.
std::string bufferShape(std::string_view shape, bool stores) {
  constexpr std::pair<std::string_view, std::string_view> sizes[] = {
      {"u8", "ubyte"},  {"i8", "sbyte"},  {"u16", "ushort"},  {"i16", "sshort"},  {"b8", "byte"},
      {"b16", "short"}, {"b32", "dword"}, {"b64", "dwordx2"}, {"b96", "dwordx3"}, {"b128", "dwordx4"},
  };
  const std::string_view size = shape.substr(0, shape.find('_')), half = shape.substr(size.size());
  const std::string_view name = std::ranges::find(sizes, size, [](const auto& row) { return row.first; })->second;
  return fmt::format("buffer_{}_{}{}", stores ? "store" : "load", size == "u16" && !half.empty() ? "short" : name,
                     half);
}

} // namespace

LdsPool::LdsPool(Rewriter& rewriter, uint32_t ldsBytes, uint32_t slotCount)
    : slots(slotCount), firstSlot(roundUp(4 * (1 + slotCount), lineBytes)),
      stride(roundUp(ldsBytes + flatReach, lineBytes)) {
  const uint64_t bytes = firstSlot + uint64_t{stride} * slots;
  if (bytes > INT32_MAX)
    throw invalidInput("{} slots of {} bytes of LDS make a pool of over 2 GiB", slots, ldsBytes);
  address = rewriter.addGlobal(ldsPoolName, bytes);
}

VirtualLds::VirtualLds(Group& group, const LdsPool& pool, uint32_t bytes)
    : pool_(pool), bytes_(bytes), reserved_(group.reserveSgprs(4)) {
  for (Kernel* kernel : group.kernels()) {
    kernel->descriptor.ldsBytes = kernel->function().rewriter().destination().maxLdsBytes;
    expand(kernel->atEntry(), [this](Expansion& x) { claim(x); });
  }
  for (Site* exit : group.exits())
    expand(exit->before(), [this](Expansion& x) { release(x); });
}

// The waves count themselves, and the first to arrive looks for a slot.
void VirtualLds::claim(Expansion& x) const {
  const isa::Registers pool = x.patch().sgprs(2), slot = x.patch().vgprs(2);
  const std::string retry = x.patch().newLabel(), wait = x.patch().newLabel(), claimed = x.patch().newLabel();
  x.patch().borrow(x.patch().exec());
  x.emit("s_mov_b64 exec, 1");
  const Value zero = x.inVgpr(0), one = x.inVgpr(1), last = x.inVgpr(pool_.slots - 1), result = x.temporary();
  x.emit("ds_wrxchg_rtn_b32 {0}, {1}, {1} offset:{2}", result.place, zero.place, liveWavesAt);
  x.emit("s_waitcnt lgkmcnt(0)\ns_barrier");
  x.emit("ds_add_rtn_u32 {}, {}, {} offset:{}", result.place, zero.place, one.place, liveWavesAt);
  skipUnless(x, result, 0, claimed);
  x.loadAddress(pool, pool_.address);
  x.emit("s_branch {}", retry);

  x.place(wait);
  x.emit("s_sleep 2");
  x.place(retry);
  const Value ticket = x.temporary();
  x.emit("global_atomic_inc {}, {}, {}, {} sc0", ticket.place, zero.place, last.place, pool);
  const Value lock = (ticket + 1) << 2;
  x.emit("global_atomic_swap {}, {}, {}, {} sc0", result.place, lock.place, one.place, pool);
  skipUnless(x, result, 0, wait);

  // The last owner may have been behind another L2.
  x.emit("buffer_inv sc1");
  x.writeAll(slot, {x.compute("v_mad_u32_u24", ticket, pool_.stride, pool_.firstSlot), 0});
  x.emit("v_lshl_add_u64 {0}, {0}, 0, {1}", slot, pool);
  x.emit("ds_write_b32 {}, {} offset:{}", zero.place, lock.place, lockAt);
  x.emit("ds_write_b64 {}, {} offset:{}", zero.place, slot, slotAt);
  x.place(claimed);
  x.emit("s_waitcnt vmcnt(0) lgkmcnt(0)\ns_barrier");
  if (!reserved_.empty())
    describe(x, reserved_);
}

void VirtualLds::release(Expansion& x) const {
  const isa::Registers pool = x.patch().sgprs(2);
  const std::string done = x.patch().newLabel();
  x.emit("s_waitcnt vmcnt(0) lgkmcnt(0)\ns_mov_b64 exec, 1");
  const Value zero = x.inVgpr(0), one = x.inVgpr(1), result = x.temporary();
  x.emit("ds_sub_rtn_u32 {}, {}, {} offset:{}", result.place, zero.place, one.place, liveWavesAt);
  skipUnless(x, result, 1, done);
  // Lines that this L2 wrote back later would overwrite the next owner's.
  x.emit("buffer_wbl2 sc1\ns_waitcnt vmcnt(0)");
  x.emit("ds_read_b32 {}, {} offset:{}", result.place, zero.place, lockAt);
  x.loadAddress(pool, pool_.address);
  x.emit("global_atomic_swap {}, {}, {}", result.place, zero.place, pool);
  x.place(done);
}

void VirtualLds::describe(Expansion& x, isa::Registers descriptor) const {
  constexpr uint32_t rawDwords = 0x2'0000;
  for (const unsigned dword : {0, 1}) {
    const Value half = x.inVgpr(0);
    x.emit("ds_read_b32 {0}, {0} offset:{1}", half.place, slotAt + 4 * dword);
    x.emit("v_readfirstlane_b32 {}, {}", part(descriptor, dword), half.place);
  }
  x.emit("s_mov_b32 {}, {:#x}\ns_mov_b32 {}, {:#x}", part(descriptor, 2), bytes_, part(descriptor, 3), rawDwords);
}

isa::Registers VirtualLds::descriptor(Expansion& x) const {
  if (!reserved_.empty())
    return reserved_;
  const isa::Registers made = x.patch().sgprs(4);
  x.inAllLanes([&](isa::Registers /*exec*/) { describe(x, made); });
  return made;
}

void LdsAccess::load(std::string_view shape, isa::Registers destination, const Value& address, uint32_t offset) {
  if (descriptor_.empty())
    x_.emit("ds_read_{} {}, {} offset:{}", shape, destination, address.place, offset);
  else
    emit(bufferShape(shape, false), destination, sum(address, offset));
}

void LdsAccess::store(std::string_view shape, isa::Registers data, const Value& address, uint32_t offset) {
  if (descriptor_.empty())
    x_.emit("ds_write_{} {}, {} offset:{}", shape, address.place, data, offset);
  else
    emit(bufferShape(shape, true), data, sum(address, offset));
}

Value LdsAccess::sum(const Value& address, uint32_t offset) {
  return offset == 0 && address.lease ? address : x_.computeShort("v_add_u32", offset, address);
}

void LdsAccess::emit(std::string_view mnemonic, isa::Registers data, const Value& sum, std::string_view modifiers) {
  x_.emit("{} {}, {}, {}, 0 offen{}", mnemonic, data, sum.place, descriptor_, modifiers);
}

Value LdsAccess::addressByLane(uint32_t offset, unsigned stride) {
  const Value start = x_.inVgpr(x_.read(m0)) & (std::bit_ceil(x_.source().maxLdsBytes) - 1);
  return x_.compute("v_mad_u32_u24", x_.lane(), stride, start) + offset;
}

} // namespace drywave::rewrite
