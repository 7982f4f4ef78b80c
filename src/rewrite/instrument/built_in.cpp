#include "rewrite/instrument/probe.h"

namespace drywave::rewrite {
namespace {

using isa::Registers;
using target::Generation;

/// The modifiers of an atomic that all compute units agree on.
std::string_view atomicPolicy(const Patch& patch, bool returns) {
  const target::Target& target = patch.site().function().rewriter().destination();
  if (target.generation >= Generation::Gfx12)
    return returns ? "th:TH_ATOMIC_RETURN scope:SCOPE_DEV" : "scope:SCOPE_DEV";
  if (!returns)
    return "";
  return target.generation == Generation::Gfx9 && target.matrixUnit >= target::MatrixUnit::Cdna3 ? "sc0" : "glc";
}

class Nop : public Probe {
public:
  void emit(Patch& patch, uint32_t /*site*/) const override { patch.emit("s_nop 0"); }
};

/// The first lane counts for the wave, whether it is active or not.
class Count : public Probe {
public:
  void prepare(Rewriter& rewriter, std::span<Group* const> /*groups*/, ProbeDescription& description) override {
    results_ = rewriter.addGlobal(resultsVariable, description.sites.size() * sizeof(SiteCounts));
  }

  void emit(Patch& patch, uint32_t site) const override {
    patch.borrow(patch.exec());
    const Registers base = patch.sgprs(2), lanes = patch.sgprs(), data = patch.vgprs(2), offset = patch.vgprs();
    patch.loadAddress(base, results_);
    patch.emit("s_bcnt1_i32_{0} {1}, {2}\ns_mov_{0} {2}, 1", patch.maskType(), lanes, patch.exec());
    patch.emit("v_mov_b32 {}, {}\nv_mov_b32 {}, 0", offset, site * sizeof(SiteCounts), part(data, 1));
    for (const auto& [amount, field] :
         {std::pair{std::string("1"), offsetof(SiteCounts, waves)}, {lanes.str(), offsetof(SiteCounts, lanes)}}) {
      patch.emit("v_mov_b32 {}, {}", part(data, 0), amount);
      patch.emit("global_atomic_add_x2 {}, {}, {} offset:{} {}", offset, data, base, field, atomicPolicy(patch, false));
    }
  }

private:
  uint64_t results_ = 0;
};

/// Each lane draws a number, and fills the record of that number if there is one.
class MemoryTrace : public Probe {
public:
  explicit MemoryTrace(uint32_t records) : records_(records) {}

  bool suits(const Site& site) const override { return hasLaneAddress(site); }

  void prepare(Rewriter& rewriter, std::span<Group* const> /*groups*/, ProbeDescription& /*description*/) override {
    results_ = rewriter.addGlobal(resultsVariable, (records_ + 1) * sizeof(AccessRecord));
  }

  void emit(Patch& patch, uint32_t site) const override {
    patch.borrow(patch.exec());
    const Registers record = patch.vgprs(4), number = patch.vgprs(2), offset = patch.vgprs();
    const Registers base = patch.sgprs(2), limit = patch.sgprs(2), fits = part(limit, 0, patch.exec().count);
    emitLaneAddress(patch, part(record, 0, 2));
    patch.emit("v_mov_b32 {}, {}\nv_mbcnt_lo_u32_b32 {}, -1, 0", part(record, 2), site, part(record, 3));
    if (patch.waveSize() == 64)
      patch.emit("v_mbcnt_hi_u32_b32 {0}, -1, {0}", part(record, 3));

    patch.loadAddress(base, results_);
    patch.emit("v_mov_b32 {}, 0\nv_mov_b32 {}, 1\nv_mov_b32 {}, 0", offset, part(number, 0), part(number, 1));
    patch.emit("global_atomic_add_x2 {0}, {1}, {0}, {2} {3}", number, offset, base, atomicPolicy(patch, true));
    patch.emit("s_mov_b64 {0}, {1}\nv_cmp_lt_u64 {2}, {3}, {0}", limit, records_, fits, number);
    patch.emit("s_and_{0} {1}, {1}, {2}", patch.maskType(), patch.exec(), fits);
    patch.emit("v_lshlrev_b32 {}, {}, {}", offset, std::countr_zero(sizeof(AccessRecord)), part(number, 0));
    patch.emit("global_store_dwordx4 {}, {}, {} offset:{}", offset, record, base, sizeof(AccessRecord));
  }

private:
  uint32_t records_;
  uint64_t results_ = 0;
};

} // namespace

std::unique_ptr<Probe> makeBuiltInProbe(const InstrumentOptions& options) {
  if (options.probe == "nop")
    return std::make_unique<Nop>();
  if (options.probe == "count")
    return std::make_unique<Count>();
  return options.probe == "memtrace" ? std::make_unique<MemoryTrace>(options.records) : nullptr;
}

bool isBuiltInProbe(std::string_view name) { return makeBuiltInProbe({.probe = std::string(name)}) != nullptr; }

} // namespace drywave::rewrite
