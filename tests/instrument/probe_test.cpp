#include "harness/errors.h"
#include "instrument/subject.h"
#include "profile/profiler.h"
#include "rewrite/instrument/probe_source.h"

#include <gmock/gmock.h>

#include <set>

namespace drywave::test {
namespace {

using testing::HasSubstr;

/// It has a stack and a callee, and adds up all that it is given.
constexpr std::string_view summingProbe = R"(
#define __device__ __attribute__((device))
__device__ unsigned long long calls, ids, lowest = ~0ULL, strays;
__device__ __attribute__((noinline)) static void add(unsigned long long* total, unsigned amount) {
  __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
}
__device__ void probe(unsigned site, unsigned long long exec, unsigned long long address) {
  volatile unsigned ones[4] = {1, 1, 1, 1};
  add(&calls, ones[site % 4]);
  add(&ids, __builtin_amdgcn_workgroup_id_x() * 96 + __builtin_amdgcn_workitem_id_x());
  add(&strays, (exec >> __builtin_amdgcn_workitem_id_x() % __builtin_amdgcn_wavefrontsize() & 1) == 0);
  __atomic_fetch_min(&lowest, address, __ATOMIC_RELAXED);
})";

constexpr std::string_view countingProbe = R"(
__attribute__((device)) unsigned long long calls;
__attribute__((device)) void probe() { __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED); })";

uint64_t variableOf(const rewrite::ProbeResults& results, std::string_view name) {
  const auto found = std::ranges::find(results.variables, name, &rewrite::ProbeResults::Variable::name);
  return found != results.variables.end() ? found->words.at(0) : UINT64_MAX;
}

uint64_t lanesOf(const rewrite::ProbeResults& results) {
  uint64_t lanes = 0;
  for (const rewrite::SiteCounts& counts : results.counts)
    lanes += counts.lanes;
  return lanes;
}

/// Every register holds a value of its own, with SCC set and clear, under all, some and no lanes. v1 then adds them up.
/// Only the instructions in the middle have nothing to spare, and they alone are v_xor_b32 and s_bitset1_b32.
std::string crowdedKernel(const target::Target& target) {
  const bool isGfx9 = target.generation == target::Generation::Gfx9;
  const std::string add = isGfx9 ? "v_add_u32" : "v_add_nc_u32";
  std::string fill = target.has(target::Feature::ArchitectedWorkgroupIds) ? "s_mov_b32 s2, ttmp9\n" : "", sum;
  for (unsigned number = 1; number < 256; ++number) {
    fill += fmt::format("{} v{}, {}, v0\n", add, number, number * number * 1009);
    sum += number > 1 ? fmt::format("{} v1, v1, v{}\n", add, number) : "";
  }
  for (unsigned number = 0; isGfx9 && number < 256; ++number) {
    fill += fmt::format("v_accvgpr_write_b32 a{}, v{}\n", number, 255 - number);
    sum += fmt::format("v_accvgpr_read_b32 v2, a{}\n{} v1, v1, v2\n", number, add);
  }
  std::vector<std::string> scalars{"vcc_lo", "vcc_hi", "m0"};
  for (unsigned number = 3; number < target.resources.maxSgprs; ++number)
    scalars.push_back(fmt::format("s{}", number));
  for (size_t index = 0; index < scalars.size(); ++index) {
    fill += fmt::format("s_mov_b32 {}, {}\n", scalars[index], index * index * 7919);
    sum += fmt::format("{} v1, {}, v1\n", add, scalars[index]);
  }
  std::string middle;
  for (const int lanes : {-1, 0x35, 0})
    middle += fmt::format("s_mov_{0} {1}, {2}\ns_cmp_eq_u32 {2}, 0x35\nv_xor_b32 v3, v0, v3\ns_bitset1_b32 s9, 31\n"
                          "s_addc_u32 s7, s7, s7\n",
                          isGfx9 ? "b64" : "b32", isGfx9 ? "exec" : "exec_lo", lanes);
  // The second wave of a block is half empty.
  const std::string restore = isGfx9 ? "s_mov_b64 exec, s[10:11]\n" : "s_mov_b32 exec_lo, s10\n";
  return fill + (isGfx9 ? "s_mov_b64 s[10:11], exec\n" : "s_mov_b32 s10, exec_lo\n") + middle + restore + sum +
         Subject::storeV1(target.generation >= target::Generation::Gfx12);
}

class Probes : public testing::TestWithParam<const char*> {
protected:
  Subject subject{GetParam()};
};

TEST_P(Probes, CountAtEveryInstructionChangesNothingAndAgreesWithTheProfile) {
  for (const char* which : {"WORKOUT", "CALLS"}) {
    profile::Profiler profiler;
    Subject profiled(GetParam());
    profiled.gpu.device.attach(profiler);
    profiled.compile(which);
    const std::vector<unsigned> expected = profiled.run();
    std::map<uint64_t, std::pair<uint64_t, uint64_t>> wanted, counted;
    const profile::Profile profile = profiler.profile();
    for (const auto& [address, instruction] : profile.kernels.at(0).instructions)
      if (instruction.counts.executions != 0)
        wanted[address] = {instruction.counts.executions, instruction.counts.threads};

    subject.compile(which);
    subject.instrument({.probe = "count", .places = {"all"}});
    EXPECT_EQ(subject.run(), expected) << which;
    const rewrite::ProbeResults results = subject.results();
    for (size_t site = 0; site < results.counts.size(); ++site)
      if (results.counts[site].waves != 0)
        counted[results.description.sites[site].address] = {results.counts[site].waves, results.counts[site].lanes};
    EXPECT_GT(wanted.size(), 50U);
    EXPECT_EQ(counted, wanted) << which;
  }
}

TEST_P(Probes, AFunctionAtEveryInstructionChangesNothing) {
  subject.compile("WORKOUT");
  const auto original = subject.gpu.module;
  const std::vector<unsigned> expected = subject.run();
  subject.instrument({.probe = "count", .places = {"all"}});
  subject.run();
  const uint64_t lanes = lanesOf(subject.results());

  subject.gpu.module = original;
  const object::CodeObject probe = subject.compileProbe(countingProbe);
  subject.instrument({.probe = std::string(rewrite::compiledProbe), .probeCode = &probe, .places = {"all"}});
  EXPECT_EQ(subject.run(), expected);
  EXPECT_EQ(variableOf(subject.results(), "calls"), lanes);
}

TEST_P(Probes, AKernelThatUsesEveryRegisterNeedsNoPadding) {
  subject.assemble(crowdedKernel(*subject.gpu.device.target().target));
  const auto original = subject.gpu.module;
  const std::vector<unsigned> expected = subject.run();
  subject.instrument({.probe = "count", .places = {"all"}});
  EXPECT_NE(subject.code().kernels()[0].descriptor.scratchBytes, 0U);
  EXPECT_EQ(subject.run(), expected);

  subject.gpu.module = original;
  const object::CodeObject probe = subject.compileProbe(countingProbe);
  subject.instrument(
      {.probe = std::string(rewrite::compiledProbe), .probeCode = &probe, .places = {"v_xor*", "s_bitset*"}});
  EXPECT_EQ(subject.run(), expected);
  const unsigned waveSize = subject.target().defaultWaveSize(), waves = Subject::blocks * (waveSize == 64 ? 2 : 3);
  EXPECT_EQ(variableOf(subject.results(), "calls"), 2 * waves * (waveSize + 4));
}

TEST_P(Probes, AFunctionGetsExecTheAddressAndItsIds) {
  subject.compile("PLAIN");
  const object::CodeObject probe = subject.compileProbe(summingProbe);
  subject.instrument({.probe = std::string(rewrite::compiledProbe), .probeCode = &probe, .places = {"global_store*"}});
  EXPECT_EQ(subject.run()[150], 150 * Subject::seed);
  const rewrite::ProbeResults results = subject.results();
  EXPECT_EQ(variableOf(results, "calls"), Subject::threads);
  EXPECT_EQ(variableOf(results, "ids"), Subject::threads * (Subject::threads - 1) / 2);
  EXPECT_EQ(variableOf(results, "strays"), 0U);
  EXPECT_EQ(variableOf(results, "lowest"), reinterpret_cast<uint64_t>(subject.out));
}

TEST_P(Probes, MemtraceRecordsEachLanesAddress) {
  subject.compile("WORKOUT");
  const std::vector<unsigned> expected = subject.run();
  subject.instrument({.probe = "memtrace", .places = {"memory"}});
  EXPECT_EQ(subject.run(), expected);

  const rewrite::ProbeResults results = subject.results();
  std::multiset<uint64_t> stored, shared, wantedStored, wantedShared;
  for (const rewrite::AccessRecord& record : results.records) {
    const std::string& instruction = results.description.sites.at(record.site).instruction;
    if (instruction.starts_with("global_store")) {
      stored.insert(record.address);
      EXPECT_EQ(record.lane, (record.address - reinterpret_cast<uint64_t>(subject.out)) / 4 % Subject::block %
                                 subject.target().defaultWaveSize());
    } else if (instruction.starts_with("ds_")) {
      shared.insert(record.address);
    }
  }
  for (unsigned place = 0; place < Subject::threads; ++place) {
    wantedStored.insert(reinterpret_cast<uint64_t>(subject.out + place));
    wantedShared.insert({4 * (place % Subject::block), 4 * (place % Subject::block)});
  }
  EXPECT_EQ(stored, wantedStored);
  EXPECT_EQ(shared, wantedShared);
}

INSTANTIATE_TEST_SUITE_P(Instrument, Probes,
                         testing::Values("gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"));

TEST(Instrument, MemtraceAddsUpBufferAndScalarAddresses) {
  Subject subject("gfx942");
  subject.assemble("s_load_dwordx2 s[8:9], s[0:1], 0\ns_waitcnt 0\ns_or_b32 s9, s9, 12 << 16\ns_mov_b32 s10, 100\n"
                   "s_mov_b32 s11, 0x20000\ns_mov_b32 s12, 64\nv_mov_b32 v2, 3\nv_mov_b32 v3, 8\n"
                   "s_buffer_load_dword s13, s[8:11], s12 offset:16\n"
                   "buffer_load_dword v1, v[2:3], s[8:11], s12 idxen offen offset:4\ns_waitcnt 0\n" +
                   Subject::storeV1());
  subject.instrument({.probe = "memtrace", .places = {"*buffer*"}, .records = 100});
  subject.run();
  const rewrite::ProbeResults results = subject.results();
  EXPECT_EQ(results.accesses, 2 * Subject::threads);
  ASSERT_EQ(results.records.size(), 100U);
  EXPECT_EQ(results.records.back().site, 1U);
  for (const rewrite::AccessRecord& record : results.records)
    EXPECT_EQ(record.address - reinterpret_cast<uint64_t>(subject.out), record.site == 0 ? 64U + 16 : 64U + 36 + 8 + 4);
}

TEST(Instrument, MemtraceReadsAnAddressInAnotherBank) {
  Subject subject("gfx1250");
  subject.assemble("s_mov_b32 s2, ttmp9\ns_set_vgpr_msb 0x40\nv_mov_b32 v2, 24\ns_set_vgpr_msb 0x4001\n"
                   "ds_load_b32 v1, v2 offset:4\ns_set_vgpr_msb 0x100\n" +
                       Subject::storeV1(true),
                   Subject::block, 272);
  subject.instrument({.probe = "memtrace", .places = {"ds_*"}});
  subject.run();
  EXPECT_EQ(subject.results().records.at(0).address, 28U);
}

TEST(Instrument, PlacesChooseTheirSites) {
  // The loop starts at the entry, and runs three times.
  const std::string body = "again: s_add_u32 s2, s2, 2\ns_cmp_lt_u32 s2, 6\ns_cbranch_scc1 again\ns_sub_u32 s2, s2, 6\n"
                           "v_mov_b32 v1, 0\n" +
                           Subject::storeV1();
  const std::pair<std::string, std::vector<uint64_t>> cases[] = {
      {"entry", {4}}, {"exit", {4}}, {"block", {12, 4}}, {"memory", {4, 4}}, {"s_c*", {12, 12}}};
  for (const auto& [place, expected] : cases) {
    Subject subject("gfx942");
    subject.assemble(body);
    subject.instrument({.probe = "count", .places = {place}});
    subject.run();
    std::vector<uint64_t> waves;
    std::ranges::transform(subject.results().counts, std::back_inserter(waves), &rewrite::SiteCounts::waves);
    EXPECT_EQ(waves, expected) << place;
  }
}

TEST(Instrument, RefusesAProbeThatNeedsHiddenArguments) {
  Subject subject("gfx942");
  subject.compile("PLAIN");
  const object::CodeObject probe =
      subject.compileProbe("__attribute__((device)) unsigned size;\n"
                           "__attribute__((device)) void probe() { size = __builtin_amdgcn_workgroup_size_x(); }");
  EXPECT_THAT(harness::errorFrom([&] {
                subject.instrument(
                    {.probe = std::string(rewrite::compiledProbe), .probeCode = &probe, .places = {"entry"}});
              }),
              HasSubstr("hidden arguments"));
}

} // namespace
} // namespace drywave::test
