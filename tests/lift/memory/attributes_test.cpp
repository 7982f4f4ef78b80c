// What the IR tells observers about waits and accesses, which changes no result.
#include "isa/decoder.h"
#include "lift/lifter.h"
#include "support/machines.h"

namespace drywave::test {
namespace {

using ir::Counter, ir::Scope;

/// The immediates of the nodes from `first` to `last` that one instruction lifts to.
template <typename Attribute>
std::vector<Attribute> attributesOf(const char* target, const char* text, ir::Op first, ir::Op last) {
  const TestWave wave(target);
  ir::Region region{.waveSize = wave.waveSize()};
  ir::Builder builder(region);
  const Bytes code = isa::assemble(text, wave.target(), wave.waveSize());
  lift::Lifter(builder, wave.machine, {}).lift(isa::Decoder(wave.target(), wave.waveSize()).decode(code, 0));
  std::vector<Attribute> found;
  for (const ir::Node& node : region.nodes) {
    if (isBetween(node.op, first, last))
      found.push_back(node.as<Attribute>());
  }
  return found;
}

TEST(Attributes, Waits) {
  const auto bit = [](Counter counter) { return 1U << static_cast<unsigned>(counter); };
  const uint32_t load = bit(Counter::Load), store = bit(Counter::Store), sample = bit(Counter::Sample),
                 lds = bit(Counter::Lds), scalar = bit(Counter::Scalar);
  using Waits = std::vector<std::pair<uint32_t, uint32_t>>;
  const std::tuple<const char*, const char*, Waits> cases[] = {
      {"gfx942", "s_waitcnt vmcnt(37)", {{load | store | sample, 37}}},
      {"gfx942", "s_waitcnt lgkmcnt(14)", {{lds | scalar, 14}}},
      {"gfx942", "s_waitcnt expcnt(0)", {}},
      {"gfx1030", "s_waitcnt vmcnt(17) lgkmcnt(15)", {{load | sample, 17}, {lds | scalar, 15}}},
      {"gfx1100", "s_waitcnt vmcnt(5) lgkmcnt(40)", {{load | sample, 5}, {lds | scalar, 40}}},
      {"gfx1100", "s_waitcnt_vscnt null, 3", {{store, 3}}},
      {"gfx1201", "s_wait_loadcnt_dscnt 0x102", {{load, 1}, {lds, 2}}},
      {"gfx1201", "s_wait_storecnt_dscnt 0x33f", {{store, 3}}},
      {"gfx1201", "s_wait_kmcnt 0", {{scalar, 0}}},
      {"gfx1250", "s_wait_asynccnt 4", {{bit(Counter::Async), 4}}},
      {"gfx1250", "s_wait_tensorcnt 1", {{bit(Counter::Tensor), 1}}},
  };
  for (const auto& [target, text, expected] : cases) {
    Waits waits;
    for (const ir::WaitCount wait : attributesOf<ir::WaitCount>(target, text, ir::Op::Wait, ir::Op::Wait))
      waits.emplace_back(wait.counters, wait.outstanding);
    EXPECT_EQ(waits, expected) << target << ": " << text;
  }
}

TEST(Attributes, Accesses) {
  const std::tuple<const char*, const char*, Counter, Scope, bool> cases[] = {
      {"gfx90a", "global_load_dword v0, v[0:1], off", Counter::Load, Scope::Wave, false},
      {"gfx90a", "global_load_dword v0, v[0:1], off glc slc", Counter::Load, Scope::Device, true},
      {"gfx90a", "s_load_dword s0, s[0:1], 0", Counter::Scalar, Scope::Wave, false},
      {"gfx942", "global_store_dword v[0:1], v0, off sc0 nt", Counter::Store, Scope::Workgroup, true},
      {"gfx942", "global_store_dword v[0:1], v0, off sc0 sc1", Counter::Store, Scope::System, false},
      {"gfx942", "global_atomic_add v0, v[0:1], v0, off sc0", Counter::Load, Scope::Device, false},
      {"gfx942", "global_atomic_add v[0:1], v0, off sc1", Counter::Store, Scope::System, false},
      {"gfx942", "global_load_lds_dword v[0:1], off", Counter::Load, Scope::Wave, false},
      {"gfx1201", "flat_load_b32 v0, v[0:1] th:TH_LOAD_NT scope:SCOPE_DEV", Counter::Load, Scope::Device, true},
      {"gfx1201", "flat_atomic_add_u32 v[0:1], v0", Counter::Store, Scope::Workgroup, false},
      {"gfx1201", "ds_load_b32 v0, v0", Counter::Lds, Scope::Workgroup, false},
      {"gfx1250", "global_load_async_to_lds_b32 v0, v[0:1], off scope:SCOPE_SYS", Counter::Async, Scope::System, false},
  };
  for (const auto& [target, text, counter, scope, nonTemporal] : cases) {
    const std::vector accesses = attributesOf<ir::Access>(target, text, ir::Op::Load, ir::Op::Atomic);
    EXPECT_EQ(accesses.at(0).scope, scope) << text;
    EXPECT_EQ(accesses.at(0).nonTemporal, nonTemporal) << text;
    EXPECT_EQ(accesses.back().counter, counter) << text;
  }
}

} // namespace
} // namespace drywave::test
